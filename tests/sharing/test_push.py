"""What leaves a clone, and what stays."""

import io
import json
import shutil

import pytest

from hindmark.actions import revise
from hindmark.cli import output
from tests.support.forge import decide, feature
from tests.support.other_tools import Branchwise
from tests.support.team import MEMORY, Team, lesson
from tests.support.world import Repo


def said(team):
    return team.history().decode(errors="replace")


@pytest.mark.slow
def test_only_what_is_meant_for_others_is_pushed_and_a_dry_run_shows_exactly_that(team, ann):
    ann.write("LESSONS.md", "# Lessons\n\n- Kept in the bank alone, and never sent\n")
    decide(ann, "Decided on main")
    ann.remember("Mine in every project", "--scope", "user")
    ann.run("forget", lesson(ann, "Forgotten before any push"))
    banked = next(item for item in ann.json("list")["items"] if "bank alone" in item["text"])
    ann.run("pin", banked["id"])
    session = ann.session()
    session.prompt("A private prompt about invoices")
    session.answer("Two options:\n1. A ledger table\n2. A total column\n\nWhich?")
    session.prompt("1, because it keeps history")
    feature(ann, "feat/out")
    ann.git("push", "--quiet", "origin", "feat/out")
    ann.git("switch", "--quiet", "--create", "secret-plan", "origin/main")
    decide(ann, "Decided in private")
    lesson(ann, "Learnt in private, for the project")
    ann.run("index")
    assert any(item["suggested"] for item in ann.json("list", "--all")["items"])

    planned = ann.json("push", "--dry-run")["pushed"]["items"]
    assert team.refs() == ["refs/heads/feat/out", "refs/heads/main"]
    first = ann.attempt("push")
    assert f"Anyone who can read {team.remote.path}" in first.err

    def gist(events):
        return sorted((e["kind"], e["subject"], json.dumps(e["data"])) for e in events)

    assert gist(map(json.loads, team.lines())) == gist(item["event"] for item in planned)
    assert {item["text"] for item in planned if item["id"].startswith("m-")} == {
        "Decided on main",
        "Goal of feat/out",
        "Decided on feat/out",
        "Learnt in private, for the project",
    }
    for private in ("secret-plan", "private prompt", "ledger table", "bank alone", banked["id"]):
        assert private.encode() not in b"".join(team.lines())
    assert [ref for ref in team.refs() if "hindmark" in ref] == [MEMORY]
    lesson(ann, "A second lesson")
    assert ann.attempt("push").err == ""


@pytest.mark.slow
def test_words_that_were_taken_back_before_the_push_stay_behind(team, ann, bob):
    feature(ann, "acme-takeover")
    ann.git("branch", "--move", "feat/rates")
    ann.git("push", "--quiet", "origin", "feat/rates")
    reworded = lesson(ann, "Acme pays late", "--why", "Acme is broke")
    moved = lesson(ann, "I am looking for another job")
    with ann.workspace() as workspace:
        revise.revise(workspace, reworded, revise.Edit("Some customers pay late", why=""))
        revise.revise(workspace, moved, revise.Edit(scope="user"))
    for _ in range(2):
        ann.run("push")
        names = [json.loads(line)["data"].get("name") for line in team.lines()]
        assert "feat/rates" in names and "acme-takeover" not in names
        assert "Acme" not in said(team) and "another job" not in said(team)
        bob.run("pull")
        assert bob.texts("--kind", "lesson", "--all").count("Some customers pay late") == 1
        team.remote.git("update-ref", "-d", MEMORY)


def test_a_dry_run_names_every_path_and_output_that_would_leave(ann):
    ann.git("switch", "--quiet", "--create", "feat/rates")
    ann.commit("Add rates", {f"rates/land{n}.py": f"def rate{n}(): ...\n" for n in range(8)})
    ann.git("push", "--quiet", "origin", "feat/rates")
    lesson(ann, "Rates change", "--about", "rates/land1.py::rate1")
    ann.session().bash("make rates", "cannot reach db7.internal", 2)
    listed = ann.run("push", "--dry-run", "--with-trace")
    for named in ("land1.py::rate1", "land7.py", "db7.internal"):
        assert named in listed


@pytest.mark.slow
def test_the_lines_of_a_commit_are_fingerprinted_only_once_it_is_pushed(team, ann):
    def sampled():
        ann.run("push")
        works = [e for e in map(json.loads, team.lines()) if e["kind"] == "work"]
        return [bool(e["data"]["lines"]) for e in sorted(works, key=lambda e: e["clock"])]

    feature(ann, "feat/rates")
    ann.git("push", "--quiet", "origin", "feat/rates")
    ann.commit("Try it", {"config.py": "door_code = 4711\n"})
    assert sampled() == sampled() == [False]
    ann.git("push", "--quiet", "origin", "feat/rates")
    assert sampled() == sampled() == [False, True]


def test_the_code_repository_is_left_as_it_was(team, ann, bob):
    ann.git("tag", "--annotate", "--message", "Private", "v0")
    for key, value in (("push.followTags", "true"), ("remote.origin.mirror", "true")):
        ann.git("config", key, value)
    ann.write(".git/hooks/pre-push", "#!/bin/sh\nexit 1\n").chmod(0o755)
    ann.write(".git/FETCH_HEAD", "the user's own\n")
    bob.git("tag", "theirs")
    bob.git("push", "--quiet", "origin", "theirs")
    lesson(bob, "From Bob")
    bob.run("push")

    def state():
        kept = [(ann.path / ".git" / name).read_text() for name in ("FETCH_HEAD", "config")]
        return ann.git("for-each-ref"), ann.git("count-objects", "-v"), kept

    before = state()
    lesson(ann, "From Ann")
    assert ann.run("sync") == "Pulled from origin: 1 memory\nPushed to origin: 1 memory\n"
    assert state() == before
    assert team.refs() == ["refs/heads/main", MEMORY, "refs/tags/theirs"]


def test_status_says_when_there_is_something_to_push(ann):
    assert "To push" not in ann.run("status")
    memory = lesson(ann, "Seed after migrating")
    assert "1 memory: run `hindmark push`" in ann.run("status")
    ann.run("push")
    assert "To push" not in ann.run("status")
    ann.run("forget", memory)
    assert ann.json("status")["sharing"]["to_push"]["changes"] == 1


@pytest.mark.slow
def test_a_separate_remote_and_a_branch_can_hold_the_memory(team, ann, bob):
    private = team.folder / "private.git"
    ann.git("init", "--quiet", "--bare", str(private))
    ann.git("remote", "add", "notes", "../private.git")
    for repo, remote in ((ann, "notes"), (bob, str(private))):
        repo.run("config", "set", "sync.remote", remote)
        repo.run("config", "set", "sync.prefix", "refs/heads/hindmark")
    feature(ann, "feat/tax")
    ann.git("push", "--quiet", "origin", "feat/tax")
    ann.run("push")
    bob.run("pull")
    assert "Decided on feat/tax" in bob.texts("--all")
    assert ann.git("ls-remote", "notes").split()[1:] == ["refs/heads/hindmark/memory"]
    assert "hindmark" not in ann.git("for-each-ref") + "".join(team.refs())

    ann.run("config", "set", "sync.remote", "origin")
    assert "Anyone who can read" in ann.attempt("push").err
    assert "Decided on feat/tax" in said(team)


def test_a_namesake_on_the_remote_does_not_publish_a_branch(team, ann, bob):
    feature(bob, "fix")
    bob.git("push", "--quiet", "origin", "fix")
    ann.git("fetch", "--quiet")
    ann.git("switch", "--quiet", "--no-track", "--create", "fix", "main")
    ann.commit("Something else", {"other.py": "x = 1\n"})
    decide(ann, "Ann's own")
    assert ann.run("push") == "Nothing to push to origin\n"


def test_a_shallow_clone_of_one_branch_shares_too(team, bob):
    cara = team.clone("cara", "--depth=1", address=team.remote.path.as_uri())
    feature(cara, "feat/tax", commits=1)
    cara.git("push", "--quiet", "--set-upstream", "origin", "feat/tax")
    cara.run("sync")
    bob.run("pull")
    assert "Decided on feat/tax" in bob.texts("--all")


@pytest.mark.slow
def test_a_replacement_that_stays_private_does_not_take_the_old_memory_from_others(ann, bob):
    old = decide(ann, "Use REST")
    ann.run("push")
    feature(ann, "feat/rpc", commits=1)
    ann.remember("Use gRPC", "--replaces", old)
    ann.run("push")
    bob.run("pull")
    assert bob.texts() == ["Use REST"]
    ann.git("push", "--quiet", "origin", "feat/rpc")
    ann.run("push")
    bob.run("pull")
    assert bob.json("show", old)["status"] == "replaced"


def test_a_handoff_gives_the_other_laptop_the_three_lines_and_nothing_else(team, ann, bob):
    laptop = team.clone("laptop", person="Ann")
    session = ann.session()
    session.prompt("Rename the coupon table")
    session.answer("Renamed it.")
    session.prompt("Add VAT to the invoice totals")
    session.edit("tax.py")
    session.answer("Added the rate. Next: round the totals per line.")
    ann.run("push", "--handoff")
    laptop.run("pull")
    lines = laptop.session().start()
    assert "Add VAT to the invoice totals" in lines and "(handed off just now)" in lines
    assert "Next: round the totals per line" in lines
    assert "refs/hindmark/trace" not in team.refs() and "Renamed it" not in said(team)

    bob.run("pull")
    assert "Phase" not in bob.lines()
    assert "handed off by Ann" in bob.lines()["A teammate's work"]
    laptop.session().prompt("Write the migration for refunds")
    assert "refunds" in laptop.lines()["Phase"]
    assert "no work on main" in bob.attempt("push", "--handoff").err


def test_one_exploration_can_be_shared_whole(team, ann, bob):
    ann.run("trace", "think", "Thought on main")
    ann.run("thread", "new", "try-redis")
    ann.run("trace", "think", "Redis needs a daemon")
    decide(ann, "Cache per process")
    assert "Nothing to push" in ann.run("push")
    ann.run("push", "--thread", "try-redis")
    bob.run("pull")
    assert "(from Ann) Redis needs a daemon" in bob.run("log", "--thread", "try-redis")
    assert "Cache per process" in bob.texts("--thread", "try-redis")
    assert bob.texts() == [] and "Thought on main" not in said(team)


@pytest.mark.slow
def test_traces_and_snapshots_go_only_when_asked_for(team, ann, bob, home):
    notes = home / "notes"
    notes.mkdir()
    (notes / "MEMORY.md").write_text("The client's own note\n")
    ann.write(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": str(notes)}))
    session = ann.session()
    session.prompt("Add VAT to the invoice totals")
    session.bash("pytest", "1 failed", 1)
    session.answer("Two options:\n1. A ledger table\n2. A total column\n\nWhich?")
    session.prompt("1, because it keeps history")
    ann.run("index")
    assert "Nothing to push" in ann.run("push")
    pushed = ann.json("push", "--with-trace")["pushed"]
    assert (pushed["steps"], pushed["snapshots"], pushed["memories"]) == (4, 1, 0)
    pulled = bob.json("pull")["pulled"]
    assert (pulled["steps"], pulled["snapshots"], pulled["skipped"]) == (4, 1, 0)
    assert "no snapshot is as old" in bob.attempt("snapshot", "restore", "HEAD").err
    bob.run("index")
    assert "(from Ann) Add VAT" in bob.run("search", "invoice totals")
    assert bob.lines() == {} and bob.texts("--all") == []  # no state or suggestion comes of it
    snapshot = bob.json("snapshot", "log")["items"][-1]
    assert (snapshot["reason"], snapshot["files"]) == ("pulled", ["MEMORY.md"])
    assert "Nothing to push" in ann.run("push", "--with-trace") + bob.run("push", "--with-trace")


def test_an_unpushed_branchs_trace_goes_only_as_far_as_it_has_landed(team, ann):
    ann.git("switch", "--quiet", "--create", "wip")
    ann.session().prompt("Add the table of rates")
    ann.commit("Add rates", {"rates.py": "DE = 19\n"})
    ann.git("switch", "--quiet", "main")
    ann.git("merge", "--quiet", "wip")
    ann.run("index")
    ann.git("switch", "--quiet", "wip")
    ann.session().prompt("Now prepare the Acme takeover")
    ann.remember("Acme must not know")

    ann.run("push", "--with-trace")

    assert b"table of rates" in team.history() and b"Acme" not in team.history()


def test_a_lost_journal_or_a_copied_clone_pushes_nothing_twice(team, ann):
    lesson(ann, "Once")
    twin = Repo(shutil.copytree(ann.path, team.folder / "twin"))
    ann.run("push")
    for path in ann.store.glob("journal.db*"):
        path.unlink()
    assert "Nothing to push" in ann.run("sync") and "Nothing to push" in twin.run("sync")
    assert len(team.lines()) == 1


def test_a_copied_clone_is_a_project_of_its_own_and_a_moved_one_is_not(team, ann):
    ann.session().prompt("Add VAT to the invoice totals")
    ann.run("index")
    original = ann.project.id
    twin = Repo(shutil.copytree(ann.path, team.folder / "twin"))
    lesson(twin, "Only the twin knows of invoice rounding")
    twin.run("index")
    assert "Add VAT" in twin.run("search", "invoice")
    assert "Add VAT" in (found := ann.run("search", "invoice")) and "twin" not in found
    assert {item["name"] for item in ann.json("projects", "list")["items"]} == {"ann", "twin"}
    moved = Repo(ann.path.rename(team.folder / "moved"))
    assert moved.project.id == original != twin.project.id


def test_a_worktree_of_a_partial_clone_with_long_ids_shares_too(tmp_path):
    team = Team(tmp_path / "long", "--object-format=sha256")
    team.remote.git("config", "uploadpack.allowFilter", "true")
    ann, bob = (
        team.clone(name, "--filter=blob:none", address=team.remote.path.as_uri())
        for name in ("ann", "bob")
    )
    lesson(worktree := ann.worktree("feat/tax"), "From a worktree")
    worktree.run("push")
    bob.run("pull")
    assert bob.texts() == ["From a worktree"]


def test_on_a_terminal_the_first_push_asks(team, ann, monkeypatch):
    lesson(ann, "Waits for a yes")
    monkeypatch.setattr(output, "can_ask", lambda yes: not yes)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    assert "nothing was pushed" in ann.attempt("push").err and MEMORY not in team.refs()
    assert "1 memory" in ann.run("push")
    lesson(ann, "Goes unasked")
    assert "1 memory" in ann.run("push")


def test_what_was_imported_is_shared_like_the_rest(ann, bob):
    Branchwise(ann).save("main", "[pattern] Totals are decimals", "[decision] Use JWT")
    ann.run("import", "branchwise")
    ann.run("push")
    assert bob.run("pull") == "Pulled from origin: 2 memories\n" and bob.texts() == ann.texts()
