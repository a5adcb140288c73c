"""`run_hook` itself requires exit status 0 and nothing on standard error."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hindmark import files
from hindmark.clients.claude import hooks, install
from hindmark.store import spool
from tests.support.world import HOOK, Repo, faults, run_hook, run_hook_here

REQUEST = "Add VAT to the invoice totals"


@pytest.mark.parametrize(
    "stdin",
    [
        b"",
        b"{",
        b"null",
        b"\xff\xfe\x00",
        b"[" * 100_000,
        b'{"conversation_id": "c", "hook_event_name": "beforeSubmitPrompt"}',
        b'{"session_id": "s", "hook_event_name": "Stop"}',
    ],
    ids=["empty", "cut", "null", "binary", "deep", "foreign", "no-folder"],
)
def test_input_that_is_no_payload_is_logged_and_gets_no_reply(stdin):
    assert run_hook(stdin) == {}
    assert len(faults()) == 1 and faults()[0]["cause"]


@pytest.mark.slow
@pytest.mark.parametrize("junk", [None, 7, [{"a": []}], {"a": None}, "\ud800\0"], ids=ascii)
def test_fields_of_the_wrong_type_read_as_missing(repo, junk):
    names = "prompt_id agent_id transcript_path tool_use_id tool_input tool_response error source"
    fields = dict.fromkeys([*names.split(), "prompt", "reason", "last_assistant_message"], junk)
    fields |= {"session_id": "s", "cwd": str(repo.path), "tool_name": "Bash"}
    for event in hooks.EVENTS:
        run_hook_here(fields | {"hook_event_name": event})
    assert faults() == []


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("Stop", {"stop_hook_active": True, "last_assistant_message": "Done"}),
        ("PreCompact", {"trigger": "manual"}),
        ("PreCompact", {"trigger": "auto"}),
        ("Unheard", {}),
    ],
)
def test_stopping_and_compacting_are_never_blocked(repo, event, fields):
    session = repo.session()
    session.prompt(REQUEST)
    session.send(event, **fields)
    assert session.reply == {}
    assert REQUEST in repo.run("log")


def test_unknown_flags_and_closed_streams_do_not_change_the_exit_status():
    done = subprocess.run(["sh", "-c", '"$0" --no-such-flag <&- >&- 2>&-', HOOK])
    assert done.returncode == 0


@pytest.mark.slow
def test_a_step_that_meets_a_locked_journal_is_kept_for_later(repo):
    repo.run("status")
    with files.Lock(str(repo.store / "journal.db.lock"), 1):
        repo.session(strict=False).prompt(REQUEST)
    assert "another process holds" in faults()[0]["cause"]
    assert len(spool.waiting(repo.project)) == 1
    assert REQUEST in repo.session().start()
    assert spool.waiting(repo.project) == []


def test_a_step_that_meets_a_corrupt_journal_is_kept_for_later(repo):
    repo.run("status")
    (repo.store / "journal.db").write_bytes(b"rubbish" * 1000)
    repo.session(strict=False).answer("The totals now include VAT")
    assert "journal.db" in faults()[0]["cause"]
    assert "The totals now include VAT" in repo.run("log")


def test_a_step_that_meets_an_unwritable_store_is_kept_elsewhere(repo):
    repo.store.write_text("in the way")  # unlike a read-only folder, this stops root too
    repo.session(strict=False).prompt(REQUEST)
    assert len(faults()) == 1
    repo.store.unlink()
    assert REQUEST in repo.run("log")


@pytest.mark.slow
@pytest.mark.parametrize(("blocks", "is_kept"), [(4, True), (0, False)])
def test_a_full_disk_breaks_nothing(repo, blocks, is_kept):
    repo.remember("Stored before the disk filled")
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": REQUEST}
    done = subprocess.run(
        ["sh", "-c", f'ulimit -f {blocks}; exec "$0"', HOOK],
        input=json.dumps(payload | {"cwd": str(repo.path)}).encode(),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert (REQUEST in repo.run("log"), bool(faults())) == (is_kept, is_kept)
    assert repo.texts() == ["Stored before the disk filled"]


@pytest.mark.parametrize("content", ["{", "[]", '{"keys": ["k"]}'])
def test_a_damaged_spool_file_costs_only_itself(repo, content):
    repo.remember("Still here")
    files.write(str(repo.store / "spool" / "1-a.json"), content.encode())
    assert repo.texts() == ["Still here"]
    assert [path.name for path in (repo.store / "spool").iterdir()] == ["1-a.json.damaged"]


def test_a_session_whose_folder_was_deleted_does_not_bring_it_back(repo):
    session = repo.session()
    session.prompt(REQUEST)
    shutil.rmtree(repo.path)
    session.answer("Done")
    assert not repo.path.exists()


def test_without_git_on_the_path_work_is_still_recorded_and_briefed(repo):
    repo.session(PATH="/nonexistent").prompt(REQUEST)
    assert REQUEST in repo.session(PATH="/nonexistent", strict=False).start()
    assert "cannot run git" in faults()[-1]["cause"]


@pytest.mark.parametrize(
    "locale",
    [
        {"PYTHONIOENCODING": "cp1252"},
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    ],
)
def test_text_and_paths_are_utf8_in_any_locale(tmp_path, locale):
    repo, request = Repo.create(tmp_path / "café 表"), "Đổi cache 表 to use the new eviction rule"
    repo.session(**locale).prompt(request)
    assert request in repo.session(**locale).start()
    assert request in repo.run("log")


def test_broken_settings_stop_recording_since_they_may_have_turned_it_off(repo, home):
    files.write(str(home / ".config/hindmark/config.toml"), b"enabled = fals")
    repo.session(strict=False).prompt(REQUEST)
    assert "config.toml" in faults()[0]["cause"]
    assert not repo.store.exists()


def test_tool_calls_leave_no_file_beside_the_paths_they_name(repo):
    session = repo.session()
    for name in (".git/refs/heads/main", "src/deep/er/file.py", "https://example.com/a"):
        session.tool("Edit", {"file_path": name})
    repo.run("index")
    assert repo.git("status", "--porcelain", "--ignored") == repo.git("fsck") == ""
    assert os.listdir(repo.path / ".git/refs/heads") == ["main"]


@pytest.mark.parametrize("removed", ["executable", "package", "module"])
def test_a_half_removed_installation_never_blocks_a_prompt(tmp_path, removed):
    executable, package = tmp_path / "hindmark-hook", tmp_path / "lib" / "hindmark"
    if removed != "executable":
        executable.write_text(
            f"#!{sys.executable} -S\nfrom hindmark.hook.main import main\nmain()\n"
        )
        executable.chmod(0o755)
    if removed == "module":
        shutil.copytree(Path(files.__file__).parent, package, ignore=lambda *_: ["store"])
    done = subprocess.run(
        ["sh", "-c", install.hook_command(str(executable))],
        input=b"{}",
        env=os.environ | {"PYTHONPATH": str(package.parent)},
        capture_output=True,
    )
    assert (done.returncode, done.stdout) == (0, b"")
