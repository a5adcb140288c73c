"""The views of what was learned, of rules, and of learning itself."""

import html
import re

import pytest

from tests.support import site as sites
from tests.support.learning import LESSON, PNPM, QUOTE, corrected, learned, said
from tests.support.model import Model, item
from tests.support.transcript import Transcript

pytestmark = pytest.mark.slow

RULE = PNPM | {"rule": {"command": "npm install*"}}
FACTS = {
    "Invoices are numbered per year": "invoices get their numbers per year here",
    "Invoices are never deleted": "we never delete invoices in this shop",
    "Logos are drawn as vectors": "logos should always be drawn as vectors",
}


def groups(page):
    found = re.findall(r"<h2><bdi>(.*?)</bdi>.*?<small>(\d+)", page.body, re.DOTALL)
    return [(title, int(size)) for title, size in found]


def learn_facts(repo):
    model = Model(repo)
    said(repo, ". ".join(FACTS.values()), days_ago=5)
    model.replies(*(item(*fact) for fact in FACTS.items()), topic="Rework the billing")
    return model, [one["id"] for one in learned(repo)]


def test_learned_memories_are_grouped_and_their_quotes_lead_to_their_turns(repo, serve):
    model, _ = learn_facts(repo)
    corrected(repo)
    model.replies(PNPM, topic="Add a date picker")
    learned(repo)
    said(repo, f"Once more, {QUOTE}")
    model.replies(PNPM)
    learned(repo)
    site = serve(repo)
    assert groups(site.get("/learned")) == [("invoices", 2), ("Other topics", 2)]
    by_session = groups(site.get("/learned", by="session"))
    assert by_session == [("Add a date picker", 1), ("Rework the billing", 3)]
    page = site.get("/learned", q="lockfile")
    assert f"You said “{QUOTE}”" in page.text and "Said in 2 sessions" in page.text
    turn = site.open(html.unescape(re.search(r'class="quote" href="([^"]*)"', page.body)[1]))
    assert re.search(r'id="(turn-\d+)"[^>]* data-focus', turn.body)[1] == "turn-2"
    assert f"data-passage>{QUOTE}</span>" in turn.body


def test_many_are_judged_at_once_with_one_undo_or_not_at_all(repo, serve):
    _, ids = learn_facts(repo)
    site, before = serve(repo), repo.json("review")
    for verdict, notice in (("confirm", "Confirmed"), ("forget", "Forgotten")):
        page = site.post(f"/learned/{verdict}", **dict.fromkeys(ids[:2], "on"))
        assert f"{notice}: 2 memories" in page.body and "To review 1" in page.text
        site.undo(page)
        assert repo.json("review") == before
    repo.run("forget", ids[2])
    assert "is forgotten" in site.post("/learned/confirm", **dict.fromkeys(ids, "on")).text
    assert "Confirmed 0" in site.get("/learned").text


def test_a_conflict_is_shown_side_by_side_and_the_winner_takes_no_reason_of_the_loser(repo, serve):
    old = repo.remember("Install packages with npm", "--kind", "lesson", "--why", "it is built in")
    corrected(repo)
    Model(repo).replies(item(LESSON, QUOTE, overturns=old[:8]))
    new, site = learned(repo)[0]["id"], serve(repo)
    for page in (site.get("/learned", show="conflicts"), site.get("/review")):
        assert re.search(f"Learned.*{LESSON}.*Earlier.*it is built in", page.text)
    assert "1 conflict" in site.open(f"{site.root}/").text
    assert "To review 0 Conflicts 1" in site.get("/learned").text
    site.post(f"/memories/{new}/prefer", over=old)
    assert [(one["text"], one["why"]) for one in repo.json("list")["items"]] == [(LESSON, None)]


@pytest.fixture
def proposal(repo):
    corrected(repo).bash("npm install zod")
    Model(repo).replies(RULE)
    return learned(repo)[0]["id"]


def state(repo, memory):
    return repo.json("show", memory)["rule"]["state"]


def seen(site):
    return re.search(r'name="seen" value="(\w+)"', site.get("/rules").body)[1]


def test_a_proposal_is_tried_turned_on_and_shows_its_verdicts(repo, serve, proposal):
    site = serve(repo)
    for view in ("/rules", "/review"):
        assert "would have stopped 1 call in 1 session. npm install zod" in site.get(view).text
    assert "1 proposed rule" in site.open(f"{site.root}/").text
    assert "check has changed" in site.post(f"/rules/{proposal}/on", seen="other").text
    site.undo(site.post(f"/rules/{proposal}/on", seen=seen(site)))
    assert state(repo, proposal) == "proposed" and repo.json("show", proposal)["suggested"]

    site.post(f"/rules/{proposal}/on", seen=seen(site))
    repo.session().send("PreToolUse", tool_name="Bash", tool_input={"command": "npm install x"})
    assert re.search("Fired 1 time.*Denied", site.get("/rules").text)
    page = site.post(f"/rules/{proposal}/off")
    assert state(repo, proposal) == "off"
    site.undo(page)
    assert state(repo, proposal) == "on"


def test_an_agents_page_turns_no_rule_on_or_off(repo, serve, proposal):
    own = serve(repo)
    with sites.in_process(repo.path, "agent") as site:
        assert site.post(f"/rules/{proposal}/on", seen=seen(own)).status == 400
        confirming = site.post("/learned/confirm", only=proposal)
        assert state(repo, proposal) == "proposed"
        repo.run("rule", "on", proposal)
        other, before = repo.remember("Use pnpm"), repo.json("list")
        attempts = {
            f"/rules/{proposal}/off": {},
            f"/memories/{proposal}/forget": {},
            f"/memories/{proposal}/scope": {"scope": "branch"},
            f"/memories/{proposal}/edit": {"kind": "todo"},
            f"/memories/{other}/prefer": {"over": proposal},
            "/learned/forget": {proposal: "on"},
        }
        for view, form in attempts.items():
            assert "An agent started this page" in site.post(view, **form).text, view
        assert site.undo(confirming).status == 400
        assert repo.json("list") == before
        repo.run("forget", proposal)
        assert site.post(f"/memories/{proposal}/restore").status == 400
        assert site.post("/memories/new", text=LESSON, kind="lesson").status == 400


def test_learning_shows_what_waits_what_was_sent_and_the_last_error(repo, serve):
    model, _ = learn_facts(repo)
    Transcript(repo.path).prompt("Rewrite the checkout form").edit("form.py").say("Rewrote it.")
    model.prints("", 1, "the model <b>is</b> asleep")
    repo.attempt("learn", "--yes")
    text = serve(repo).get("/learning").text
    assert "The last request failed" in text and "the model <b>is</b> asleep" in text
    assert "1session waits" in text and "3learned, to review" in text and "in 2 requests" in text
    assert re.search("Waiting.*checkout form.*Sent.*Rework the billing", text)
