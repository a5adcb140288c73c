"""Faults that users of other memory tools have reported, each played from start to end."""

import json
import subprocess
import sys

import pytest

from hindmark import files, text
from hindmark.memory import changes, threads
from hindmark.memory.changes import Statement
from hindmark.store import catch_up_lock
from tests.support import doomed
from tests.support.forge import Forge, squash, work
from tests.support.health import assert_whole, user_data
from tests.support.recall import found
from tests.support.team import Team, holders
from tests.support.transcript import Transcript
from tests.support.world import BIN, HOOK, faults

pytestmark = pytest.mark.slow


def configuration(repo, home):
    kept = [repo.path / ".git/config", home / ".gitconfig", *(repo.path / ".git/hooks").iterdir()]
    return {path: path.read_bytes() for path in kept + list((home / ".claude").rglob("*.*"))}


def test_after_uninstalling_the_configuration_is_as_it_was_and_nothing_regrows(repo, home):
    files.write(str(home / ".claude/settings.json"), b'{"model": "x"}')
    before = configuration(repo, home)
    repo.run("setup")
    session = repo.session()
    session.prompt("Add VAT to the totals")
    session.edit("vat.py")
    session.commit("Add VAT")
    repo.run("index")

    repo.run("uninstall", "--delete-data", "--yes")
    repo.commit("Later", {"later.py": "x = 1\n"})
    repo.git("switch", "--create", "next")

    assert configuration(repo, home) == before
    assert not repo.store.exists() and not (home / ".local/share/hindmark").exists()
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_missing_executable_fails_neither_a_commit_nor_a_hook(repo, home, tmp_path, monkeypatch):
    names = ("hindmark", "hindmark-hook")
    for name in names:
        (tmp_path / name).symlink_to(BIN / name)
    monkeypatch.setattr(sys, "argv", [str(tmp_path / "hindmark")])
    repo.run("setup")
    for name in names:
        (tmp_path / name).unlink()

    assert repo.commit("Still works", {"a.py": "x = 1\n"})
    for (entry,) in json.loads((home / ".claude/settings.json").read_text())["hooks"].values():
        command = entry["hooks"][0]["command"]
        done = subprocess.run(["sh", "-c", command], input=b"{}", capture_output=True)
        assert str(tmp_path) in command and (done.returncode, done.stdout) == (0, b"")


def test_notes_outlive_a_squash_elsewhere_and_a_prune_but_unmerged_ones_are_not_current(repo):
    forge = Forge(repo)
    for branch in ("dropped", "kept"):
        repo.git("switch", "--create", branch, "main")
        for number in range(3):
            work(repo, f"{branch}{number}")
            repo.remember(f"Note {number} of {branch}")
    squash(forge, forge.receive("kept"), "Something else entirely")
    forge.git("push", "origin", ":kept")
    forge.deliver()
    repo.git("branch", "-D", "kept", "dropped")
    repo.git("fetch", "--prune")

    assert sorted(repo.texts()) == [f"Note {number} of kept" for number in range(3)]
    briefing = repo.session().start()
    assert "Note 2 of kept" in briefing and "dropped" not in briefing
    assert "dropped (gone)" in repo.run("search", "note dropped")


def test_a_note_stays_with_its_file_and_branch_after_git_has_dropped_its_commit(repo):
    repo.git("switch", "--create", "tax")
    first = repo.commit("Add tax", {"tax.py": "RATE = 20\n"})
    note = repo.remember("The rate is in percent", "--about", "tax.py")
    repo.git("switch", "main")
    work(repo, "meanwhile")
    repo.git("rebase", "main", "tax")
    repo.git("commit", "--amend", "--message", "Add the tax rate")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    assert first not in repo.git("cat-file", "--batch-all-objects", "--batch-check")

    for listing in (("list",), ("why", "tax.py"), ("why", "tax.py:1")):
        (item,) = repo.json(*listing)["items"]
        assert (item["id"], item["thread"], item["stale"]) == (note, "tax", None)
    assert "in percent" in repo.run("show", note) and "in percent" in repo.session().start()


def test_the_turns_around_bad_lines_are_both_searchable(repo):
    transcript = Transcript(repo.path, "s").prompt("Tune the zebra cache").say("Tuned.")
    transcript.raw(b'{"a": "\\q"}\nnull\n[1]\n"\xff"\n{"type": "novel"}\n')
    transcript.prompt("Drop the walrus queue").say("Dropped.")

    assert "4 bad lines skipped" in repo.run("index")
    assert found(repo, "zebra") == found(repo, "walrus") == ["s"]


@pytest.mark.parametrize("store", ["session", "memory"])
def test_punctuation_and_chinese_find_their_text(repo, store):
    cases = {
        "The worker won't retry a timeout": ["won't retry"],
        "Tokens are read in src/auth.py": ["src/auth.py"],
        "Refunds wait for PAY-204": ["PAY-204"],
        "Side note: cache the rates": ["note: cache"],
        "Upgrade the client to v2.1": ["v2.1"],
        "Port the parser to C++": ["C++"],
        'The state "open" is the default': ['"open'],
        "Filters join with AND": ["AND"],
        "我们决定把缓存迁移到redis集群": ["缓存", "缓存迁移", "redis"],
    }
    ids = {
        said: repo.remember(said)
        if store == "memory"
        else Transcript(repo.path).prompt(said).session
        for said in cases
    }

    for said, queries in cases.items():
        for query in queries:
            assert found(repo, query)[:1] == [ids[said]], query
    assert sorted(found(repo, "")) == sorted(ids.values())


@pytest.mark.parametrize("fault", ["corrupt", "locked", "empty", "flag"])
def test_a_stop_that_fails_wakes_no_agent_and_is_left_for_the_doctor(repo, fault):
    repo.run("status")
    if fault == "corrupt":
        (repo.store / "journal.db").write_bytes(b"rubbish" * 1000)
    payload = {"hook_event_name": "Stop", "session_id": "s", "cwd": str(repo.path)}
    payload |= {"stop_hook_active": True, "last_assistant_message": "Done"}

    with files.Lock(str(repo.store / ("journal.db.lock" if fault == "locked" else "other")), 1):
        done = subprocess.run(
            [HOOK, "--no-such-flag" if fault == "flag" else "claude"],
            input=b"" if fault == "empty" else json.dumps(payload).encode(),
            capture_output=True,
            timeout=60,
        )

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert faults()[0]["cause"][:20] in repo.attempt("doctor").out


def test_500_notes_and_a_huge_one_leave_the_pinned_rule_first_at_session_start(repo):
    repo.remember("Never deploy on Fridays", "--pin")
    with repo.workspace() as workspace, workspace.journal.transaction():
        thread = threads.current(workspace)
        for number in range(499):
            changes.remember(workspace, thread, Statement(f"Note {number} " + "word " * 40))
    huge = " ".join(f"word{number}" for number in range(9_000))
    assert len(huge) > 79_000 and repo.json("show", repo.remember(huge))["text"] == huge

    briefing = repo.session().start()

    given = [line for line in briefing.splitlines() if "(m-" in line]
    assert text.units(briefing) < 10_000
    assert given[0].startswith("Pinned note: Never deploy on Fridays")
    assert f"\n{501 - len(given)} more: " in briefing


def test_the_longest_memory_outlives_its_journal_and_reaches_a_teammate(tmp_path):
    team = Team(tmp_path)
    ann, bob = team.clone("ann"), team.clone("bob")
    longest = "𠮷" * changes.MAX_STATEMENT
    ann.remember(longest, "--kind", "lesson", "--why", "𠮷" * changes.MAX_CHARACTERS)
    ann.run("push")
    bob.run("pull")
    assert_whole(ann, [longest])
    assert bob.texts() == [longest]


def test_a_memory_that_a_ledger_would_not_give_back_is_refused(repo):
    about = [part for number in range(50) for part in ("--about", f"{number:02}" + "\1" * 998)]

    said = repo.attempt("remember", "a" + "\1" * 99_999, "--why", "b" + "\1" * 9_999, *about)

    assert said.status == 1 and "the limit is 900,000" in said.err
    assert repo.texts() == []


_MEASURED = """
from hindmark.hook.detached import main

def catch_up(folder):
    main(folder)
    read = open("/proc/self/io").read().split()[1]
    held = open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]
    with open(os.path.join(os.environ["HOME"], "cost"), "w") as cost:
        print(read, int(held) * 1024, file=cost)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it asks /proc how much was read")
def test_a_stop_after_100_mb_reads_only_the_new_turn_and_a_kill_loses_no_earlier_one(repo, home):
    transcript = Transcript(repo.path, "s").prompt("Tune the zebra cache")
    transcript.bash("cat log", "x" * 5_000_000).say("Tuned.")
    for number in range(95):
        transcript.prompt(f"Request {number}").record("api-request-blob", message="x" * 1_000_000)
    repo.run("index")

    def stop(request, **environment):
        transcript.prompt(request).say("Done.")
        fields = {"transcript_path": str(transcript.path), "prompt_id": transcript.turn}
        repo.session(id="s", **environment).send("Stop", last_assistant_message="Done.", **fields)

    def catch_up(request, point):
        """The process that the hook would launch."""
        stop(request)
        files.touch(catch_up_lock.flag(repo.project))
        return doomed.run((_MEASURED, "catch_up(sys.argv[1])"), point, repo.path)

    stop("Drop the walrus queue", HINDMARK_BACKGROUND="1")
    repo.wait_for_catch_up()
    assert "walrus" in repo.run("log", "--limit", "2")  # which, unlike search, reads no transcript

    points = catch_up("Feed the okapi", 0)
    read, held = map(int, (home / "cost").read_text().split())
    assert read < 30_000_000 and held < 100_000_000
    assert catch_up("Paint the heron", points // 2) is None
    assert [found(repo, word) for word in ("zebra", "walrus", "okapi", "heron")] == [["s"]] * 4
    assert repo.json("status")["steps"] == 3 + 95 + 6
    transcript.path.unlink()


SECRETS = {
    "ghp_" + "Zq81xT4b" * 4 + "Kd3m": "export GITHUB_TOKEN={}",
    "Vx7pLq2wRz": "postgres://shop:{}@db.example.com/shop",
    "Jm4Tz9Qw2Lk8Xc5Vb7Nn3Hs6": 'curl -H "Authorization: Bearer {}" example.com',
    "MIIEowIBAAKCAQEA7Zq81xT4bKd3mVx7pLq2": "-----BEGIN RSA PRIVATE KEY-----\n{}\n",
}


def test_pasted_credentials_reach_no_store_log_remote_export_or_hint(tmp_path, home):
    team = Team(tmp_path)
    repo = team.clone("ann")
    session, transcript, told = repo.session(), Transcript(repo.path), []
    for secret, form in SECRETS.items():
        said = f"The gateway needs {form.format(secret)}"
        repo.remember(said, "--kind", "lesson", "--why", said)
        repo.run("trace", "NOTE", said)
        # A command is cut at 500 characters, and a prompt at 4,000 from each end.
        astride = [f"{'. ' * ((cut - said.index(secret)) // 2 - 4)}{said}" for cut in (500, 4_000)]
        for words in (said, f"{astride[1]}\n{'. ' * 5_000}"):
            told += [session.prompt(words), session.answer(words)]
            transcript.prompt(words).say(words)
        told.append(session.bash(astride[0], said, status=1))
        transcript.bash(astride[0], said, status=1)
    repo.run("index")
    repo.run("push", "--with-trace", "--handoff", "--yes")
    told += [repo.session().start(), repo.session().prompt("What does the gateway need?")]
    told += [repo.run("export", "--format", "jsonl", "--with-trace"), repo.run("export")]

    assert "".join(told).count("[redacted]") > 20
    for start in (secret[:7] for secret in SECRETS):
        assert holders(start, repo.store, user_data(), home / ".cache", team.remote.path) == []
        assert start not in "".join(told) and start.encode() not in team.history()
