"""The main job, in the real Claude Code."""

import json
import uuid
from collections import Counter

import pytest

from hindmark.clients.claude import locations
from hindmark.store.archive import Archive
from tests.support.claude import Claude, call, say
from tests.support.world import Repo, labelled

pytestmark = pytest.mark.slow

FAILING_TEST = """import unittest

class Refresh(unittest.TestCase):
    def test_expiry(self):
        self.fail("expired tokens are accepted")
"""


def friday(repo):
    return [
        call("Write", file_path=str(repo.path / "refresh.py"), content="def refresh(): ...\n"),
        call("Write", file_path=str(repo.path / "test_refresh.py"), content=FAILING_TEST),
        call("Bash", command="python -B -m unittest 2>&1 | tail -20"),
        call("mcp__hindmark__remember", text="Move auth from sessions to JWT", kind="goal"),
        call("mcp__hindmark__remember", text="Use RS256 keys", kind="decision", why="secrets leak"),
        say("Added the refresh endpoint.\n\nNext: handle expiry during a deploy."),
    ]


def steps(repo, *options):
    repo.wait_for_catch_up()
    repo.run("index")
    return repo.json("log", *options)["items"][::-1]


def test_monday_starts_where_friday_ended(claude, repo):
    repo.git("checkout", "-qb", "feat/jwt")
    claude.run(repo, "Add a refresh endpoint for tokens", friday(repo))

    (briefing,) = claude.run(repo, "hello", [say("Hello.")]).told()

    lines = labelled(briefing)
    assert lines["Phase"] == "Move auth from sessions to JWT (feat/jwt)"
    assert (
        '"Add a refresh endpoint for tokens" → Added the refresh endpoint' in lines["In progress"]
    )
    assert "`python -B -m unittest` failed" in lines["In progress"]
    assert "(1 failed: test_expiry)" in lines["In progress"]
    assert "uncommitted: test_refresh.py, refresh.py" in lines["In progress"]
    assert lines["Next"] == "handle expiry during a deploy"
    assert lines["Decided"].startswith("Use RS256 keys, because secrets leak")

    repo.git("stash", "--include-untracked")  # or the new branch would have grown from this work
    repo.git("checkout", "-qb", "other", "main")
    assert claude.run(repo, "hello", [say("Hello.")]).told() == []


def test_hooks_and_the_transcript_store_each_step_once(claude, repo):
    claude.run(repo, "Add a refresh endpoint for tokens", friday(repo))

    assert [step["kind"] for step in steps(repo)] == ["PROMPT", "ACT", "ACT", "ACT", "ANSWER"]


def test_set_up_briefs_from_sessions_that_came_before_it(claude_executable, repo):
    claude = Claude(claude_executable)
    claude.run(repo, "Add a refresh endpoint for tokens", [*friday(repo)[:3], friday(repo)[-1]])

    assert "Next: handle expiry during a deploy" in repo.run("setup", "--yes")
    (briefing,) = claude.run(repo, "hello", [say("Hello.")]).told()
    assert "(1 failed: test_expiry)" in briefing


def test_interleaved_sessions_on_main_are_never_mixed(claude, repo):
    topics = {name: str(uuid.uuid4()) for name in ("invoice", "search", "avatar")}
    for name, session in topics.items():
        write = call("Write", file_path=str(repo.path / f"{name}.py"), content="pass\n")
        goal = call("mcp__hindmark__remember", text=f"Ship the {name} page", kind="goal")
        script = [write, goal, say(f"Drafted the {name} module.")]
        claude.run(repo, f"Build the {name} module", script, "--session-id", session)
    for name, session in topics.items():
        script = [say(f"Cached {name} results.\n\nNext: benchmark the {name} cache.")]
        claude.run(repo, f"Cache the {name} results", script, "--resume", session)

    def named_in(briefing):
        lines = labelled(briefing)
        said = [lines[label] for label in ("Phase", "In progress", "Next")]
        return [[name for name in topics if name in line] for line in said]

    (fresh,) = claude.run(repo, "hello", [say("Hello.")]).told()
    assert named_in(fresh) == [["avatar"]] * 3
    assert len(labelled(fresh)["Also unfinished"].splitlines()) == 2
    for name, session in topics.items():
        resumed = claude.run(repo, "thanks", [say("Welcome.")], "--resume", session).told()[-1]
        assert named_in(resumed) == [[name]] * 3


def test_compaction_brings_the_briefing_back(claude, repo):
    session = str(uuid.uuid4())
    claude.run(repo, "Add a refresh endpoint for tokens", friday(repo), "--session-id", session)
    claude.run(repo, "/compact", [], "--resume", session)

    told = "\n".join(claude.run(repo, "go on", [say("Fine.")], "--resume", session).told())

    assert "Next: handle expiry during a deploy" in told
    assert told.count("Use RS256 keys") == 1
    assert Counter(step["text"] for step in steps(repo))["summary: A scripted summary."] == 1


def test_clear_hands_the_work_on(claude, repo):
    prompts = ["Add a refresh endpoint for tokens", "/clear", "hello"]
    stream = "".join(
        json.dumps({"type": "user", "message": {"role": "user", "content": prompt}}) + "\n"
        for prompt in prompts
    )
    options = ("--input-format=stream-json", "--output-format=stream-json", "--verbose")

    (briefing,) = claude.run(repo, stream, [*friday(repo), say("Hello.")], *options).told(-1)

    assert labelled(briefing)["Next"] == "handle expiry during a deploy"


def test_a_fork_is_briefed_and_its_copies_are_not_stored(claude, repo):
    session = str(uuid.uuid4())
    claude.run(repo, "Add a refresh endpoint for tokens", friday(repo), "--session-id", session)

    fork = claude.run(
        repo, "Try opaque tokens", [say("Tried.")], "--resume", session, "--fork-session"
    )

    assert "handle expiry during a deploy" in fork.told()[-1]
    kinds = Counter(step["kind"] for step in steps(repo))
    assert kinds == {"PROMPT": 2, "ACT": 3, "ANSWER": 2}


def test_subagents_get_the_rules_and_their_work_is_kept(claude, repo):
    repo.remember("Run migrations before seeding", "--kind", "lesson")
    repo.remember("Prices are in cents", "--kind", "decision")
    delegate = call(
        "Agent", description="Look", prompt="SURVEY the readme", run_in_background=False
    )
    look = [call("Read", file_path=str(repo.path / "README.md")), say("It describes a shop.")]

    run = claude.run(
        repo, "Survey the documentation", [delegate, say("Done.")], subagents={"SURVEY": look}
    )

    (told,) = run.told(lane="SURVEY")
    assert "Run migrations before seeding" in told
    assert "cents" not in told
    by_subagent = [step["text"] for step in steps(repo) if step["subagent"]]
    assert by_subagent == ["read README.md", "subagent: It describes a shop."]


def test_a_checkout_in_mid_session_is_told_once_and_followed_by_the_server(claude, repo):
    repo.git("checkout", "-qb", "feat/vat")
    repo.remember("VAT is rounded per line", "--kind", "decision")
    repo.git("checkout", "-q", "main")
    script = [
        call("Bash", command="git checkout feat/vat"),
        call("Bash", command="ls"),
        call("mcp__hindmark__remember", text="Books have a reduced rate"),
        say("Done."),
    ]

    (told,) = claude.run(repo, "Finish the VAT work", script).told(-1)

    assert "The branch is now feat/vat" in told
    assert "VAT is rounded per line" in told
    assert repo.json("list")["items"][0]["thread"] == "feat/vat"


def test_the_server_follows_the_session_into_a_worktree(claude, repo):
    script = [
        call("ToolSearch", query="select:EnterWorktree"),
        call("EnterWorktree", name="spike"),
        call("mcp__hindmark__remember", text="The spike uses SQLite"),
        say("Done."),
    ]
    claude.run(repo, "Try it in a worktree", script)

    assert [item["thread"] for item in repo.json("list", "--all")["items"]] == ["worktree-spike"]


def test_the_tools_are_loaded_from_the_first_request(claude, repo):
    run = claude.run(repo, "hello", [say("Hello.")])

    loaded = {tool["name"] for tool in run.body()["tools"] if not tool.get("defer_loading")}
    assert {"mcp__hindmark__remember", "mcp__hindmark__recall"} <= loaded
    assert "without being asked" in run.context()
    assert "Save to or read from the project's memory" in run.context()


def test_a_goal_is_one_request_to_the_hooks_and_in_the_transcript(claude, repo):
    claude.run(repo, "/goal every invoice has VAT", [say("Added VAT.")])
    repo.run("index")
    with Archive() as archive:
        said = [text for _, _, text in archive.texts()]
    assert said[0] == "/goal every invoice has VAT"
    assert repo.run("brief", "--depth", "3").count("PROMPT") == 1


def test_open_tasks_come_next(claude, repo):
    script = [
        call("TaskCreate", subject="Write the migration", description="."),
        call("TaskCreate", subject="Backfill old orders", description="."),
        call("TaskUpdate", taskId="1", status="completed"),
        say("The migration is written."),
    ]
    claude.run(repo, "Add a currency column to orders", script, CLAUDE_CODE_ENABLE_TODO_TOOLS="1")

    assert repo.lines()["Next"] == "Backfill old orders"


def test_a_killed_session_is_kept(claude, repo):
    script = [friday(repo)[0], call("Bash", command="kill -9 $CLAUDE_PID")]
    claude.run(repo, "Add a refresh endpoint for tokens", script, status=-9)

    (briefing,) = claude.run(repo, "hello", [say("Hello.")]).told()

    assert "uncommitted: refresh.py" in briefing
    assert "stopped mid-turn" in briefing


def test_a_removed_installation_never_blocks_a_prompt(claude, repo, home):
    for name in ("settings.json", ".claude.json"):
        path = home / ".claude" / name
        path.write_text(path.read_text().replace("/bin/hindmark", "/gone/hindmark"))

    assert claude.run(repo, "hello", [say("Hello.")]).out.strip() == "Hello."


def test_local_scope_reaches_every_worktree_from_any_of_them(claude_executable, repo):
    first, second = repo.worktree("tax"), repo.worktree("vat")
    repo.remember("Round half to even", "--kind", "lesson")
    first.run("setup", "--scope", "local")
    for place in (repo, second):
        assert place.json("status")["clients"] == ["claude"]
        (told,) = Claude(claude_executable).run(place, "Hello", [say("Hello.")]).told()
        assert "Round half to even" in told


def test_the_status_line_names_the_sessions_own_work(claude, repo, home):
    settings = home / ".claude/settings.json"
    line = "hindmark status --line >~/draft; grep VAT ~/draft && mv ~/draft ~/line"
    status_line = {"statusLine": {"type": "command", "command": line, "refreshInterval": 1}}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | status_line))
    command = claude.on_terminal(repo, until=home / "line")
    claude.run(repo, "Add VAT to the invoice totals", [], command=command)
    assert (home / "line").read_text() == "main: Add VAT to the invoice totals · 0 memories\n"


def test_the_server_goes_into_an_older_state_file_where_there_is_one(claude_executable, repo):
    Repo(locations.config_folder()).write(".config.json", '{"numStartups": 1}')
    repo.run("setup", "--client", "claude")
    remember = call("mcp__hindmark__remember", text="Prices are in cents")
    Claude(claude_executable).run(repo, "Note it", [remember, say("Noted.")])
    assert repo.texts() == ["Prices are in cents"]
