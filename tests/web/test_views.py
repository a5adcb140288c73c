"""What each view says, over plain HTTP."""

import html
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark.snapshots import take
from hindmark.web import rendering
from tests.support import site as sites
from tests.support.transcript import Transcript
from tests.support.world import Repo


def told(page):
    shown = re.search(r'<pre class="told">(.*?)</pre>', page.body, re.DOTALL)[1]
    return html.unescape(re.sub("<[^>]*>", "", shown))


def listed(page):
    rows = re.findall(r'class="cover"[^>]*>(.*?)</a>', page.body, re.DOTALL)
    return [html.unescape(re.sub("<[^>]*>", "", row)) for row in rows]


def test_each_empty_view_says_what_to_do(repo, serve):
    site = serve(repo)
    assert "Run hindmark setup" in site.get().text
    assert not repo.project.exists

    repo.run("list")
    site = serve(repo)
    assert "set a goal" in site.get().text
    assert "You can add one" in site.get("/memories").text
    assert "Nothing needs a review" in site.get("/review").text
    assert "hindmark index" in site.get("/sessions").text
    assert "No snapshots yet" in site.get("/snapshots").text


@pytest.mark.slow
def test_projects_show_their_lines_and_what_needs_attention(repo, tmp_path, serve):
    repo.run("goal", "Sell teapots")
    repo.remember("The README names the shop", "--about", "README.md")
    repo.write("README.md", "A market\n")
    others = [Repo.create(tmp_path / name) for name in ("blog", "gone", "off", "broken")]
    for other in others:
        other.run("goal", f"Finish {other.path.name}")
    blog, gone, off, broken = others
    ids = [other.project.id for other in others]
    shutil.rmtree(gone.path)
    off.run("config", "set", "enabled", "false", "--scope", "local")
    broken.run("config", "set", "private", "true", "--scope", "local")
    next(broken.store.glob("*.toml")).write_text("= [")
    site = serve(repo)
    said = site.open(f"{site.root}/").text
    for expected in (
        "Sell teapots",
        "1 stale memory",
        "Finish blog",
        "folder is gone",
        "turned off",
    ):
        assert expected in said
    assert "Cannot read" in said and "Finish off" not in said
    assert [site.open(f"{site.root}/{id}").status for id in ids] == [200, 404, 404, 404]
    assert not gone.path.exists()
    assert listed(site.open(f"{site.root}/{blog.project.id}/memories")) == ["Finish blog"]


def test_the_briefing_is_exactly_what_the_next_session_gets(repo, serve):
    repo.remember("Prices are <b>cents</b> & never floats", "--kind", "decision")
    worktree = repo.worktree("feat/cart")
    worktree.run("goal", "Build the cart")
    session = worktree.session()
    session.prompt("Add a total to the cart")
    session.edit("cart.py")
    session.answer("Added the total.\n\nNext: discounts.")
    session.end()
    site = serve(repo)
    page = site.get(thread="feat/cart")
    three_lines = told(site.get(thread="feat/cart", depth=0))
    assert three_lines == worktree.run("brief", "--depth", "0").strip()
    briefing = worktree.session().start()
    assert "cart.py" in briefing and told(page) == briefing
    assert f"{len(briefing):,} of 9,000 characters" in page.text


@pytest.mark.slow
def test_memories_are_filtered_counted_and_paged(repo, serve, monkeypatch):
    monkeypatch.setattr("hindmark.web.views.memories._PAGE", 2)
    repo.remember("Straße names are normalised", "--kind", "decision", "--pin")
    repo.remember("Caching invoices is slow", "--kind", "lesson", "--why", "it locks 100% of rows")
    repo.remember("Tabs, not spaces", "--scope", "user")
    old = repo.remember("An old idea")
    repo.run("forget", old)
    repo.worktree("side").remember("Only on the side")
    site = serve(repo)

    def found(**query):
        return [row.split()[0] for row in listed(site.get("/memories", **query))]

    assert (found(), found(skip=2), found(skip=90)) == (
        ["Straße", "Only"],
        ["Tabs,", "Caching"],
        ["Tabs,", "Caching"],
    )
    assert "All 4 Decisions 1 Lessons 1 Notes 2" in site.get("/memories", kind="note").text
    assert found(kind="note") == ["Only", "Tabs,"]
    assert found(kind="note", thread="main") == found(scope="user") == ["Tabs,"]
    assert found(state="forgotten") == found(state="all", q="idea") == ["An"]
    assert found(state="all", q=old[:8]) == ["An"]
    assert found(state="all", q=old[2:]) == found(q="null") == []
    assert found(q="STRASSE") == found(state="pinned") == ["Straße"]
    assert found(q="100%") == found(q="cached invoice") == ["Caching"]
    assert found(q="cached invoice", scope="user") == found(origin="agent") == []


@pytest.mark.slow
def test_every_change_can_be_undone(repo, serve):
    memory = repo.remember("Write the guide", "--kind", "todo", "--why", "nobody knows how")
    site, before = serve(repo), repo.json("list")
    changes = [(f"/{memory}/{verb}", {}) for verb in ("pin", "done", "forget")]
    changes += [(f"/{memory}/scope", {"scope": scope}) for scope in ("project", "user")]
    changes += [(f"/{memory}/edit", {"text": "Write a book", "kind": "goal"})]
    for view, form in [*changes, ("/new", {"text": "Something new"})]:
        page = site.post(f"/memories{view}", **form)
        assert page.status == 200 and repo.json("list") != before, view
        assert "Undone" in site.undo(page).body
        assert repo.json("list") == before, view
    assert "undone already" in site.undo(page).text


def test_undo_spares_what_an_agent_changed_since(repo, serve):
    memory = repo.remember("Deploy on Mondays")
    site = serve(repo)
    page = site.post(f"/memories/{memory}/edit", text="Deploy on Tuesdays")
    repo.run("pin", memory)
    site.undo(page)
    item = repo.json("show", memory)
    assert (item["text"], item["pinned"]) == ("Deploy on Mondays", True)
    history = site.get(f"/memories/{memory}").text
    assert "Pinned" in history and "It said: Deploy on Tuesdays" in history


def test_a_refused_form_keeps_what_was_typed_and_a_secret_is_removed(repo, serve):
    repo.run("list")
    site = serve(repo)
    page = site.post("/memories/new", text='Mind the "gap"', why="it is wide", about="absent.py")
    assert page.status == 400
    assert "absent.py" in page.text and 'Mind the "gap"' in page.text and "it is wide" in page.text
    assert "limit is 100,000" in site.post("/memories/new", text="a " * 60_000).text
    assert site.post("/memories/new", text="a" * 2_000_001).status == 413
    assert repo.texts() == []

    key = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zA3"
    page = site.post("/memories/new", text=f"Deploy with {key}\r\nby hand")
    assert "a secret was removed" in page.body and key not in page.body
    assert key not in repo.texts()[0] and repo.texts()[0].endswith("\nby hand")
    page = site.post("/memories/new", text="Wrap routes in <Private> to need a login")
    assert "15 characters after it were cut" in page.body and "a secret was" not in page.body


@pytest.mark.slow
def test_a_bad_address_is_explained(repo, serve):
    memory = repo.remember("A note")
    site = serve(repo)
    for view in ("/memories/m-absent", "/sessions/absent", f"/sessions/{memory}", "/snapshots/--x"):
        assert site.get(view).status == 404
        assert view.rpartition("/")[2] in site.get(view).text
    assert "known threads: main" in site.get(thread="absent").text.lower()
    assert "There is no state 'odd'" in site.get("/memories", state="odd").text
    assert site.post(f"/memories/{memory}/erase").status == 400
    assert site.post(f"/memories/{memory}/scope", scope="world").status == 400
    for odd in ("-1", "²", "9" * 30, "0", "\0", '"', "a%b", "日本"):
        names = dict.fromkeys(("q", "skip", "at", "rows", "depth", "kind"), odd)
        for view in ("", "/memories", "/review", "/sessions", "/snapshots"):
            assert site.get(view, **names).status == 200, (view, odd)


def test_a_session_shows_its_files_doubts_and_what_it_was_told(repo, serve):
    repo.commit("Add files", {"cart.py": "1\n", "tax.py": "2\n"})
    repo.run("goal", "Fix the totals")
    session = repo.session()
    briefing = session.start()
    session.prompt("Round the totals")
    session.read("README.md")
    session.read("cart.py")
    session.edit("cart.py")
    session.edit("tax.py")
    session.answer("Rounded them. I am not sure whether refunds are covered.")
    site = serve(repo)
    said = site.get(f"/sessions/{session.id}").text
    assert "Edited 2 cart.py read tax.py blind" in said and "Only read 1 README.md" in said
    assert "Unsure of 1 I am not sure whether refunds" in said
    page = site.get(f"/sessions/{session.id}", show="told")
    assert told(page) == briefing and "Why: briefing at startup" in page.text
    step = re.search(r'href="([^"]*/steps/[^"]*)"', site.get(prompts=1).body)[1]
    assert "Rounded them" in site.open(step).text


def test_a_long_session_opens_at_the_turn_that_was_found(repo, serve):
    transcript = Transcript(repo.path)
    for number in range(70):
        transcript.prompt(f"Audit invoice {number}").say(
            "Migrated the ledger" if number == 65 else "Done"
        )
    Transcript(repo.path, branch="side", days_ago=3).prompt("Paint the shed").say("Painted")
    site = serve(repo)
    assert listed(site.get("/sessions")) == ["Audit invoice 0", "Paint the shed"]
    assert listed(site.get("/sessions", thread="side")) == ["Paint the shed"]
    page = site.get(f"/sessions/{transcript.session}", q="migrate ledgers")
    assert "Turns 61–70 of 70" in page.text
    assert re.search(r'id="(turn-\d+)"[^>]* data-focus', page.body)[1] == "turn-66"


def test_snapshots_show_their_diffs_and_what_is_unsaved(repo, serve):
    with repo.workspace() as workspace:
        notes = Repo(Path(take.folder_of(workspace)))
    taken = []
    for content in ("Use npm\n", "Use pnpm\n"):
        notes.write("MEMORY.md", content)
        taken.append(repo.json("snapshot", "take")["id"])
    site = serve(repo)
    assert "1−Use npm 1+Use pnpm" in site.get("/snapshots").text
    assert "added 1+Use npm" in site.get(f"/snapshots/{taken[0]}").text
    notes.write("tests.md", "Run them twice\n")
    assert "Not in a snapshot yet" in site.get("/snapshots").text
    said = site.post("/snapshots").text
    assert "1+Run them twice" in said and "Not in a snapshot yet" not in said


@pytest.mark.parametrize(
    ("search", "said", "marked"),
    [
        ("the running tests", "The test runs", "The <mark>test</mark> <mark>runs</mark>"),
        ("user", "getUser <user>", "<mark>getUser</mark> &lt;<mark>user</mark>&gt;"),
        ("amp mark", "a & b", "a &amp; b"),
        ("=>", "a => b", "a <mark>=&gt;</mark> b"),
        ("認証", "新しい認証を追加", "新しい<mark>認証</mark>を追加"),
        ("", "<i>", "&lt;i&gt;"),
    ],
)
def test_marks(search, said, marked):
    assert rendering.marker(search)(said) == marked


@given(st.text("`*#|<&a \n", max_size=40), st.sampled_from(["", "a", "<", "*"]))
def test_prose_keeps_every_character(said, search):
    shown = rendering.prose(said, rendering.marker(search))
    assert html.unescape(re.sub('</?(b|code|mark|span)( class="marks")?>', "", shown)) == said
    assert shown.count("&lt;") == said.count("<")


def test_stress_may_hold_code():
    shown = re.sub("</?span[^>]*>", "", rendering.prose("**So `a` is set** by `**b**`"))
    assert shown == "<b>**So <code>`a`</code> is set**</b> by <code>`**b**`</code>"


@pytest.fixture
def twins(repo):
    said = "Sign the session tokens with {} keys in every service"
    older = repo.remember(said.format("RS256"), "--pin", "--scope", "project")
    return older, repo.remember(said.format("ES256"))


def test_duplicates_show_how_they_differ_and_the_one_kept_takes_the_others_place(
    repo, serve, twins
):
    site, before = serve(repo), repo.json("list")
    assert re.findall("<mark>(.*?)</mark>", site.get("/review").body) == ["ES256", "RS256"]
    page = site.post(f"/memories/{twins[1]}/prefer", over=twins[0])
    (kept,) = repo.json("list")["items"]
    assert (kept["id"], kept["pinned"], kept["scope"]) == (twins[1], True, "project")
    site.undo(page)
    assert repo.json("list") == before


def test_a_verdict_from_an_older_tab_cannot_lose_both_duplicates(repo, serve, twins):
    site = serve(repo)
    site.post(f"/memories/{twins[1]}/prefer", over=twins[0])
    assert "is replaced by now" in site.post(f"/memories/{twins[0]}/prefer", over=twins[1]).text
    assert len(repo.texts()) == 1


@pytest.mark.slow
def test_an_agents_page_has_the_projects_that_its_command_line_has(repo, tmp_path, monkeypatch):
    diary, blog = (Repo.create(tmp_path / name) for name in ("diary", "blog"))
    for one in (repo, diary, blog):
        one.run("goal", f"Finish {one.path.name}")
    diary.run("config", "set", "private", "true", "--scope", "local")
    with sites.in_process(repo.path) as site:
        assert "Finish diary" in site.open(f"{site.root}/").text
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "a-session")
    assert "diary" not in repo.run("projects")
    with sites.command(repo.path, "--no-open") as (site, _):
        said = site.open(f"{site.root}/").text
        assert "Finish blog" in said and "diary" not in said and "your own terminal" in said
        assert site.open(f"{site.root}/{diary.project.id}/memories").status == 404
        assert site.open(f"{site.root}/{blog.project.id}/memories").status == 200
        blog.run("config", "set", "private", "true", "--scope", "local")
        assert site.open(f"{site.root}/{blog.project.id}/memories").status == 404


def test_a_problem_keeps_the_tabs_of_its_project(repo, serve):
    repo.remember("Round half to even")
    site = serve(repo)
    unknown = f"/memories/m-{'0' * 20}"  # a short one could be the start of the memory's id
    problems = [site.get(unknown), site.get("/nowhere"), site.post(f"{unknown}/pin")]
    for reply in problems:
        assert reply.status >= 400 and f'href="{site.start}/sessions"' in reply.body
    for path in ("/p-0/memories", "/p-0/nowhere", "/static/none.css"):
        reply = site.open(site.root + path)
        assert reply.status == 404 and "Sessions" not in reply.body and "All projects" in reply.text


def test_empty_states_are_true_to_the_settings(repo, serve):
    memory = repo.remember("A note")
    for name in ("capture.enabled", "snapshots.enabled", "code.anchors", "guards.rules.enabled"):
        repo.run("config", "set", name, "false")
    site = serve(repo)
    assert "Work is not being recorded" in site.get("/sessions").text
    assert "Snapshots are off" in site.get("/snapshots").text
    assert "Anchors are off" in site.get(f"/memories/{memory}").text
    assert "code has changed" not in site.get("/review").text
    assert "No rule is enforced" in site.get("/rules").text
    assert "Learning is off" in site.get("/learned").text
    assert "Nothing is sent by itself" in site.get("/learning").text


def test_a_session_that_ended_badly_says_so_wherever_it_is_shown(repo, serve):
    failed = Transcript(repo.path).prompt("Round the invoice totals").edit("tax.py")
    failed.bash("pytest", "== 2 failed, 3 passed in 1s ==", 1).say("Rounded the totals.")
    stopped = Transcript(repo.path, days_ago=2).prompt("Rename the invoice fields").edit("a.py")
    stopped.prompt("[Request interrupted by user]")
    site = serve(repo)
    for session, warning in ((failed, "tests failing"), (stopped, "interrupted")):
        assert warning in site.get("/sessions", q="invoice").text
        assert warning in site.get("/sessions", q=" ").text
        assert f"How it ended: {warning}" in site.get(f"/sessions/{session.session}").text
    assert f'{failed.session}">tests failing' in site.open(f"{site.root}/").body


def test_any_two_snapshots_are_compared_even_once_the_folder_is_too_large(repo, serve, monkeypatch):
    with repo.workspace() as workspace:
        notes = Repo(Path(take.folder_of(workspace)))
    taken = []
    for tool in ("npm", "yarn", "pnpm", "bun"):
        notes.write("MEMORY.md", f"Use {tool}\n")
        taken.append(repo.json("snapshot", "take")["id"])
    monkeypatch.setattr("hindmark.snapshots.text_folder.MAX_BYTES", 1)
    site = serve(repo)
    page = site.get("/snapshots")
    assert "too large" in page.text and f'<option value="{taken[0]}"' in page.body
    assert "1−Use npm 1+Use bun" in site.get(f"/snapshots/{taken[3]}", **{"from": taken[0]}).text


def test_a_memory_is_found_by_the_path_that_its_row_shows(repo, serve):
    repo.commit("Add tax", {"src/tax.py": "def round_half(x):\n    return x\n"})
    repo.remember("`round_half` keeps cents")
    repo.remember("Something else")
    site = serve(repo)
    assert listed(site.get("/memories", q="src/tax.py")) == ["`round_half` keeps cents"]
    repo.git("mv", "src/tax.py", "src/vat.py")
    assert "src/vat.py" in site.get("/memories").text
    assert listed(site.get("/memories", q="vat.py cents")) == ["`round_half` keeps cents"]


def test_the_graph_tells_a_rejected_idea_from_a_rejected_branch_and_ids_are_links(repo, serve):
    why = " ".join(["it needs a second server"] * 10)
    memory = repo.remember("Redis sessions", "--kind", "rejection", "--why", why)
    repo.run("thread", "new", "cookies")
    repo.run("thread", "reject", "cookies", "--why", "too large")
    site = serve(repo)
    page = site.get()
    assert "Idea rejected Redis sessions" in page.text and f"<bdi>{why}</bdi>" in page.body
    assert "Branch rejected The approach tried on cookies" in page.text
    assert f'<a href="{site.start}/memories/{memory[:8]}">' in page.body


def test_projects_lead_to_the_stale_memories_of_another_worktree(repo, serve):
    side = repo.worktree("side")
    memory = side.remember("The README names the shop", "--about", "README.md")
    side.write("README.md", "A market\n")
    site = serve(repo)
    link = re.search(r'href="([^"]*)">1 stale memory on side', site.open(f"{site.root}/").body)[1]
    page = site.open(link)
    assert "+A market" in page.text
    site.post(re.search(r'action="([^"]*/confirm)"', page.body)[1].removeprefix(site.start))
    assert side.json("show", memory)["stale"] is None


def test_of_a_hit_over_several_steps_the_one_with_the_sought_word_is_shown(repo, serve):
    transcript = Transcript(repo.path).prompt("Tidy the shop")
    commands = ["make clean all docs and every other long target", "npm run prettier"]
    transcript.bash(commands[0]).bash(commands[1]).say("Tidied.")
    repo.run("index")
    page = serve(repo).get(
        f"/sessions/{transcript.session}", q="prettier", quote=" ".join(commands)
    )
    assert re.search(r"data-passage>npm run <mark>prettier", page.body)
