"""Work that moves between the real Claude Code, Codex CLI and Gemini CLI."""

import shutil

import pytest

from tests.support.claude import Claude, call, say
from tests.support.other_clients import Codex, Gemini
from tests.support.world import HINDMARK, Repo, faults, labelled

pytestmark = pytest.mark.slow

TEST = """import unittest, refresh

class Refresh(unittest.TestCase):
    def test_expiry(self):
        self.assertTrue(refresh.CHECKS_EXPIRY)
"""
RUN_TESTS = "python -B -m unittest"
NEARLY_FULL = {"input_tokens": 900_000}
WAIT = "until hindmark log | grep -q 'It is a [s]hop'; do sleep 0.2; done"


@pytest.fixture(autouse=True)
def nothing_is_swallowed():
    yield
    assert faults() == []


@pytest.fixture
def codex(repo, monkeypatch):
    client = Codex(monkeypatch)
    assert "type /hooks and approve" in repo.run("setup", "--client", "codex")
    client.approve_hooks(repo)
    return client


@pytest.fixture
def gemini(repo, monkeypatch):
    client = Gemini(monkeypatch)
    repo.run("setup", "--client", "gemini")
    return client


@pytest.fixture
def guarded(repo):
    """Every guard is on, and memories wait to be hints."""
    repo.commit("Add tax", {"src/tax.py": "RATE = 20\n", "PROGRESS.md": "Nothing yet\n"})
    repo.remember("Rates are in whole percent", "--kind", "lesson", "--about", "src/tax.py")
    repo.remember("Biscuit tokens", "--kind", "rejection", "--why", "the library is unmaintained")
    repo.run("config", "set", "briefing.depth", "0")
    repo.run("guard", "on", "state")
    repo.run("guard", "on", "tests", f"--command={RUN_TESTS}")


def patch(header, *lines):
    return call(
        "apply_patch", patch="\n".join(["*** Begin Patch", header, *lines, "*** End Patch"])
    )


def trace(repo):
    """Less summaries, which only transcripts hold."""
    steps = [(step["kind"], step["text"]) for step in repo.json("log")["items"][::-1]]
    return [step for step in steps if "A scripted summary" not in step[1]]


def assert_transcripts_tell_the_same(repo):
    """Reading them adds nothing to what hooks stored, and without hooks they give as much."""
    from_hooks = trace(repo)
    repo.run("index")
    assert trace(repo) == from_hooks
    shutil.rmtree(repo.store)
    repo.run("index")
    assert sorted(trace(repo)) == sorted(from_hooks)


def test_work_begun_in_claude_code_goes_on_in_codex_and_then_in_gemini(
    claude_executable, codex, gemini, repo
):
    repo.run("setup", "--client", "claude")
    repo.git("checkout", "-qb", "feat/jwt")
    started = [
        call("Write", file_path=str(repo.path / "refresh.py"), content="CHECKS_EXPIRY = False\n"),
        call("Write", file_path=str(repo.path / "test_refresh.py"), content=TEST),
        call("Bash", command=RUN_TESTS),
        call("mcp__hindmark__remember", text="Move auth from sessions to JWT", kind="goal"),
        say("Added the refresh endpoint.\n\nNext: reject expired tokens."),
    ]
    Claude(claude_executable).run(repo, "Add a refresh endpoint for tokens", started)

    biscuit = {"text": "Biscuit tokens", "kind": "rejection", "why": "the library is unmaintained"}
    continued = [
        patch("*** Update File: refresh.py", "-CHECKS_EXPIRY = False", "+CHECKS_EXPIRY = True"),
        say("Running the tests.") + call("exec_command", cmd=RUN_TESTS),
        call("mcp__hindmark__remember", **biscuit),
        say("Expired tokens are rejected now.\n\nNext: rotate the signing keys."),
    ]
    waiting = "--config=mcp_servers.hindmark.required=true"  # a script is quicker than any model
    run = codex.run(repo, "Reject expired tokens in the refresh endpoint", continued, waiting)
    (briefing,) = run.told()
    lines = labelled(briefing)
    assert lines["Phase"] == "Move auth from sessions to JWT (feat/jwt)"
    assert "(1 failed: test_expiry)" in lines["In progress"]
    assert lines["Next"] == "reject expired tokens"

    finished = [
        say("Writing it.") + call("write_file", file_path="keys.py", content="KEYS = []\n"),
        call("run_shell_command", command="python -B -m unittest test_keys"),
        call("mcp_hindmark_remember", text="Rotate keys weekly", kind="decision", why="audits"),
        say("Added key rotation.\n\nNext: write the tests for it."),
    ]
    briefing = gemini.run(repo, "Rotate the signing keys", finished).told()[0]
    lines = labelled(briefing)
    assert "Expired tokens are rejected now" in lines["In progress"]
    assert "failed" not in lines["In progress"]
    assert lines["Next"] == "rotate the signing keys"
    assert lines["Rejected"].startswith("Biscuit tokens, because the library is unmaintained")

    lines = labelled(repo.session().start())
    assert "`python -B -m unittest test_keys` failed" in lines["In progress"]
    assert lines["Next"] == "write the tests for it"
    sessions = {name: repo.json("resume", "--client", name)["id"] for name in ("codex", "gemini")}
    with repo.workspace() as workspace:
        made_in = dict(workspace.journal.rows("SELECT kind, session FROM memories"))
    assert (made_in["rejection"], made_in["decision"]) == (sessions["codex"], sessions["gemini"])
    assert repo.json("resume")["client"] == "gemini"
    assert_transcripts_tell_the_same(repo)


def test_codex_is_guarded_hinted_and_resumed(codex, repo, guarded):
    turns = [
        patch("*** Add File: .env", "+KEY=1"),
        call("exec_command", cmd="hindmark guard off secrets"),
        call("exec_command", cmd="cat tax.py", workdir=str(repo.path / "src")),
        call("exec_command", cmd="sh -c 'exit 3'"),
        patch("*** Add File: test_refresh.py", *(f"+{line}" for line in TEST.splitlines())),
        say("Done."),
    ]
    run = codex.run(repo, "Let's switch to biscuit tokens", turns)

    assert "the library is unmaintained" in run.context(0)
    assert "secrets guard denied" in run.context(1) and not (repo.path / ".env").exists()
    assert "for the user to decide" in run.context(2)
    assert repo.json("config", "get", "guards.secrets.enabled")["value"] is True
    assert "whole percent" in run.context(3) and "whole percent" not in run.context(2)
    assert "What the tests did" in run.context(5) and "What the tests did" not in run.context(4)
    assert "state guard" not in run.context(-1)  # nobody is there
    assert [step["failed"] for step in repo.json("log")["items"] if "exit 3" in step["text"]] == [
        True
    ]

    looking = [call("exec_command", cmd="cat README.md"), say("It is a shop.")]
    turns = [
        call("multi_agent_v1__spawn_agent", message="Survey the code"),
        call("exec_command", cmd=WAIT, yield_time_ms=30_000),
        say("Surveyed."),
    ]
    run = codex.run(
        Repo(repo.path / "src"),
        "Have it surveyed",
        turns,
        subagents={"Survey the": looking},
        command=[HINDMARK, "resume"],
    )
    assert "switch to biscuit tokens" in run.context(0)
    assert "Biscuit tokens" in run.told(0, "Survey the")[0]
    assert [text for kind, text in trace(repo) if kind == "PROMPT"] == [
        "Let's switch to biscuit tokens",
        "Have it surveyed",
    ]
    assert_transcripts_tell_the_same(repo)


def test_gemini_is_guarded_hinted_and_resumed(gemini, repo, guarded):
    turns = [
        call("write_file", file_path="id_rsa", content="KEY"),  # it refuses .env by itself
        call("run_shell_command", command="hindmark guard off secrets"),
        call("run_shell_command", command="cat tax.py", dir_path="src"),
        call("write_file", file_path="test_refresh.py", content=TEST),
        say("Done."),
        say("Nothing to add."),
    ]
    run = gemini.run(repo, "Let's switch to biscuit tokens, see @README.md", turns)

    assert "the library is unmaintained" in run.context(0)
    assert "secrets guard denied" in run.context(1) and not (repo.path / "id_rsa").exists()
    assert "for the user to decide" in run.context(2)
    assert repo.json("config", "get", "guards.secrets.enabled")["value"] is True
    assert "whole percent" in run.context(3) and "whole percent" not in run.context(2)
    assert "What the tests did" in run.context(4) and "What the tests did" not in run.context(3)
    assert "but not PROGRESS.md" in run.context(5)

    turns = [
        [call("invoke_agent", agent_name="generalist", prompt="Survey the code")[0] | NEARLY_FULL],
        call("read_file", file_path="README.md"),
        call("complete_task", result={"response": "It is a shop."}),
        call("run_shell_command", command="cat src/tax.py"),
        say("Done."),
    ]
    again = "Let's switch to biscuit tokens, see @README.md"
    run = gemini.run(Repo(repo.path / "src"), again, turns, command=[HINDMARK, "resume"])
    assert "Nothing to add." in run.context(0)
    # Once it has compressed its history, the briefing and the hints are new again.
    assert "A scripted summary." in run.context(-2) and "whole percent" not in run.context(-2)
    assert "Phase: " in "".join(run.told(-1)[-2:]) and "whole percent" in run.told(-1)[-1]
    assert [text for kind, text in trace(repo) if kind == "PROMPT"] == [again, again]
    assert_transcripts_tell_the_same(repo)


def test_geminis_tracker_gives_the_open_tasks(gemini, repo):
    settings = gemini.folder / "settings.json"
    tracker = '{\n  "experimental": {"taskTracker": true},'
    settings.write_text(settings.read_text().replace("{", tracker, 1))
    made = call("tracker_create_task", title="Round the VAT", description="Cents", type="task")
    turns = [made, call("write_file", file_path="vat.py", content="RATE = 20\n"), say("Begun.")]
    gemini.run(repo, "Add VAT to the invoice totals", turns, "--yolo")
    assert "Round the VAT" in labelled(repo.session().start())["Next"]
    assert_transcripts_tell_the_same(repo)


def test_geminis_approved_plan_is_recorded(gemini, repo):
    plan = "# Cache prices in SQLite\n\nKeep one table of prices, since we run on one host.\n"
    turns = [
        call("write_file", file_path="cache.md", content=plan),
        call("exit_plan_mode", plan_filename="cache.md"),
        say("Approved."),
    ]
    gemini.run(repo, "Plan a cache for the prices", turns, "--approval-mode=plan")
    assert any(kind == "THINK" and "prices in SQLite" in text for kind, text in trace(repo))
    assert ("ACT", "created cache.md") not in trace(repo)
    repo.run("index")  # which mines a step from the plan
    assert_transcripts_tell_the_same(repo)
