"""The page, filled by sessions of the real client."""

import html
import re

import pytest

from hindmark.snapshots import take
from tests.support import site as sites
from tests.support.claude import call, say

pytestmark = pytest.mark.slow


def test_the_page_shows_a_real_session_what_it_was_told_and_its_memory_folder(claude, repo):
    repo.run("goal", "Sell teapots")
    with repo.workspace() as workspace:
        notes = f"{take.folder_of(workspace)}/MEMORY.md"
    turns = [
        call("Write", file_path=str(repo.path / "price.py"), content="PRICE = 12\n"),
        call("Write", file_path=notes, content="Prices are whole euros\n"),
        call("mcp__hindmark__remember", text="Keep prices in price.py", kind="decision"),
        say("Added the teapot's price."),
    ]
    run = claude.run(repo, "Give the teapot a price", turns)
    repo.wait_for_catch_up()
    repo.run("index")
    with sites.in_process(repo.path) as site:
        hit = re.search(r'class="cover" href="([^"]*)"', site.get("/sessions", q="teapot").body)
        address = html.unescape(hit[1])
        said = site.open(address).text
        for part in ("Give the teapot a price", "Added the teapot's", "Keep prices in price.py"):
            assert part in said
        assert " ".join(run.told()[0].split()) in site.open(f"{address}&show=told").text
        assert "+Prices are whole euros" in site.get("/snapshots").text
