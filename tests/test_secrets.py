import subprocess

import pytest

from hindmark import files
from tests.support.transcript import Transcript
from tests.support.world import run_hook

VALUE = "Zq7" + "Lm2Xv9Tb4Rc8Nd1Hs6Wf3Jk5Py0Ga7Ue2"
BEGIN, END = (f"-----{edge} PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
PASTE = (
    f"export DEPLOY_TOKEN={VALUE}\npostgres://app:{VALUE}@db/shop\nAuthorization: Bearer {VALUE}\n"
    f"{BEGIN}\n{VALUE}\n{END}\n<private>{VALUE}</private>\n"
)


def stored_bytes(repo, home):
    folders = (repo.store, home / ".local", home / ".cache", home / ".config")
    found = {str(p): p.read_bytes() for f in folders for p in f.rglob("*") if p.is_file()}
    for ledger in (repo.store / "ledger.git", home / ".local/share/hindmark/user/ledger.git"):
        command = ["git", f"--git-dir={ledger}", "cat-file", "--batch", "--batch-all-objects"]
        found[str(ledger)] = subprocess.run(command, capture_output=True, check=True).stdout
    return found


@pytest.mark.slow
def test_a_pasted_secret_reaches_no_store_log_export_or_briefing(repo, home):
    session, said = repo.session(), f"Deploy the shop with these settings\n{PASTE}"
    session.prompt(said)
    session.prompt("word " * 1060 + PASTE + "word " * 5000)  # across the cut
    session.bash(f"{PASTE}pytest", f"{PASTE}\nFAILED test_a.py::test[TOKEN={VALUE}]\n1 failed", 1)
    session.bash(f"git commit -m 'Set TOKEN={VALUE}'", f"[main abc1234] Set TOKEN={VALUE}")
    session.tool("TodoWrite", {"todos": [{"content": said, "status": "pending"}]})
    session.tool("WebFetch", {"url": f"https://example.com/?token={VALUE}"})
    session.tool("ExitPlanMode", {"plan": f"# Use TOKEN={VALUE}\n{said}"})
    question = {"question": said, "options": [{"label": said, "description": said}]}
    session.tool("AskUserQuestion", {"questions": [question]}, {"answers": {said: said}})
    session.send("PostCompact", compact_summary=said)
    session.send("SubagentStop", agent_id="a", agent_type="x", last_assistant_message=said)
    session.answer(f"{said}\nNext: set TOKEN={VALUE}")
    run_hook({"hook_event_name": f"TOKEN={VALUE}"})
    Transcript(repo.path).prompt(said).say(said).bash(PASTE, PASTE, 1).say(f"Done. {said}")
    repo.write(f"TOKEN={VALUE}")
    repo.remember(said, "--why", said, "--about", f"TOKEN={VALUE}")
    repo.remember(said, "--scope", "user", "--kind", "lesson")
    repo.run("milestone", said, "--detail", said)
    repo.run("trace", "NOTE", said)
    repo.run("index")
    shown = [repo.session().start()]
    for form in ("markdown", "jsonl"):
        shown.append(repo.run("export", "--format", form, "--all", "--with-trace", "--with-user"))
    with files.Lock(str(repo.store / "journal.db.lock"), 1):
        repo.session(strict=False).prompt(said)  # into the spool

    for output in shown:
        assert "Deploy the shop" in output and VALUE[:8] not in output
    stored = stored_bytes(repo, home)
    assert b"Deploy the shop" in stored[str(repo.store / "ledger.git")]
    assert [path for path, content in stored.items() if VALUE[:8].encode() in content] == []


def test_file_contents_and_the_output_of_what_succeeded_are_not_stored(repo, home):
    session = repo.session()
    session.read("README.md", response={"file": {"content": "canary"}})
    session.tool("Write", {"file_path": "a.py", "content": "canary"}, {"content": "canary"})
    session.bash("cat README.md", "canary")
    session.bash("make", "canary\n" + "noise\n" * 200 + "the real error", 2)
    Transcript(repo.path).prompt("Read it").bash("cat README.md", "canary")
    repo.remember("Anything", "--scope", "user")
    repo.run("index")
    stored = b"".join(stored_bytes(repo, home).values())
    assert b"the real error" in stored and b"canary" not in stored


def test_only_the_owner_can_read_the_stores(repo, home):
    repo.remember("Anything", "--scope", "user")
    repo.run("index")
    for folder in (repo.store, home / ".local/share/hindmark"):
        assert folder.stat().st_mode & 0o777 == 0o700
