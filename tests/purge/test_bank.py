"""A purge reaches what Hindmark wrote in the bank's files, and what it noted about them."""

import pytest

from hindmark.store import spool
from tests.support.bank import SAVED
from tests.support.team import holders, lesson
from tests.support.transcript import Transcript

pytestmark = pytest.mark.slow

SECRET = "Quince77Marmalade"  # of no shape that redaction knows
SAID = f"The gateway takes <{SECRET}>"
BY_HAND = "# Lessons\n\n- Seed the database only after the migrations have run.\n"


@pytest.fixture
def log(repo, tmp_path):
    """The knowledge log of a project that has opted in to writing its lessons."""
    files = {"CLAUDE.md": "# Rules\n", "PROGRESS.md": "# Progress\n", "LESSONS.md": BY_HAND}
    repo.commit("Add the bank", files)
    path = tmp_path / "knowledge.md"
    for name, value in (("bank.write_lessons", "true"), ("bank.log", path)):
        repo.run("config", "set", name, value, "--scope", "local")
    return path


@pytest.fixture
def kept(repo, home):
    return lambda: holders(SECRET, repo.store, home / ".local", home / ".cache")


@pytest.mark.parametrize("by", ["id", "text", "session"])
def test_a_lesson_goes_from_the_lessons_file_and_the_log(repo, log, kept, monkeypatch, by):
    lesson(repo, "The gateway is slow")
    session = repo.session()
    session.prompt("Note how to reach the gateway")
    with monkeypatch.context() as patched:
        patched.setenv("CLAUDE_CODE_SESSION_ID", session.id)
        doomed = lesson(repo, SAID)
    repo.commit("Learn")
    other = repo.worktree("feat/x")
    other.run("index")
    repo.attempt("bank", "update")
    assert SECRET in log.read_text() and SECRET in (other.path / "LESSONS.md").read_text()

    named = {"id": [doomed], "text": ["--matching", SECRET], "session": [session.id]}[by]
    assert "Still holds" not in repo.attempt("purge", *named, "--yes").err
    for path in (log, repo.path / "LESSONS.md", other.path / "LESSONS.md"):
        assert SECRET not in path.read_text() and "gateway is slow" in path.read_text()
    assert kept() == []

    repo.git("checkout", "LESSONS.md")  # the commit still has the line
    repo.run("index", "--rebuild")
    assert kept() == [] and len(repo.texts()) == 2


@pytest.fixture
def in_both(ann, bob):
    """A lesson of Ann's, which Bob has so far only read in the lessons file."""
    ann.commit("Add the bank", {"PROGRESS.md": "# Progress\n", "LESSONS.md": BY_HAND})
    ann.run("config", "set", "bank.write_lessons", "true", "--scope", "local")
    memory = lesson(ann, SAID)
    ann.commit("Learn")
    ann.git("push", "--quiet")
    ann.run("push")
    bob.git("pull", "--quiet")
    assert SAID in bob.texts()
    return memory


@pytest.mark.parametrize("has_pulled", [True, False])
def test_a_teammates_purge_reaches_what_was_read_from_the_file(ann, bob, in_both, has_pulled):
    if has_pulled:
        bob.run("pull")
    bob.attempt("bank", "update")
    ann.run("purge", in_both, "--yes")
    ann.run("push")
    bob.run("pull")
    assert holders(SECRET, bob.store) == [] and bob.git("status", "--short") == ""


def test_a_lesson_that_came_in_the_file_first_is_shared_like_any_other(ann, bob, in_both):
    bob.run("pull")
    assert bob.json("show", in_both)["scope"] == "project"
    bob.run("forget", in_both)
    bob.run("push")
    ann.run("pull")
    assert SAID not in ann.texts()


def test_a_purge_does_not_have_the_state_file_logged_again(repo, log, kept):
    repo.write("PROGRESS.md", f"# Progress\n\n## Now\n\n- Log in with {SECRET}\n- Add VAT\n")
    repo.run("index")
    log.write_text(f"{log.read_text()}\nMy own line\n")
    assert SECRET in log.read_text()
    assert "PROGRESS.md" in repo.attempt("purge", "--matching", SECRET, "--yes").err
    repo.run("index")
    assert kept() == []
    repo.write("PROGRESS.md", "# Progress\n\n## Now\n\n- Add VAT\n")
    repo.run("index")
    logged = log.read_text()
    assert SECRET not in logged and logged.count("Add VAT") == 1 and "My own line" in logged


def test_a_folded_entry_stays_less_the_text(repo, log, kept):
    days = "".join(f"## 2020-01-0{n}\n\n- Mended gate{n}\n\n" for n in range(1, 8))
    repo.write("PROGRESS.md", f"# Progress\n\n{days}".replace("gate1", f"gate1 with {SECRET}"))
    repo.run("bank", "compress")
    repo.run("index")
    assert SECRET in log.read_text()
    repo.run("purge", "--matching", SECRET, "--yes")
    assert "Mended gate1 with [redacted]" in repo.run("search", "gate1")
    assert kept() == [] and SECRET not in log.read_text()


@pytest.mark.parametrize("saved", ["plain", "utf-16"])
def test_what_a_person_wrote_is_named_and_left_alone(repo, log, kept, saved):
    other = repo.worktree("feat/x")
    other.write("config.py", SECRET)
    repo.git("rm", "--quiet", "--cached", "LESSONS.md")
    repo.write(".gitignore", "LESSONS.md\n")
    written = {log: f"Mine: {SECRET}\n", repo.path / "LESSONS.md": f"{BY_HAND}- Use {SECRET}.\n"}
    for path, said in written.items():
        path.write_bytes(SAVED[saved](said))
    repo.run("index")
    done = repo.attempt("purge", "--matching", SECRET, "--yes")
    for path, said in written.items():
        assert str(path) in done.err and path.read_bytes().startswith(SAVED[saved](said))
    assert str(other.path / "config.py") in done.err

    log.unlink()
    (repo.path / "LESSONS.md").write_text(f"{written[repo.path / 'LESSONS.md']}- Round up.\n")
    repo.run("index")
    assert kept() == [] and "Round up." in repo.texts()


def test_every_wording_of_a_memory_goes_from_the_logs(repo, kept):
    repo.write("PROGRESS.md", f"# Progress\n\n## Now\n\n- {SAID}\n")
    repo.write("LESSONS.md", BY_HAND)
    doomed = repo.remember(SAID)
    with repo.workspace() as workspace, workspace.journal.transaction():
        workspace.store(
            workspace.event("memory.change", doomed, None, {"text": "Ask for the code"})
        )
    repo.run("index")
    assert "PROGRESS.md" in repo.attempt("purge", doomed, "--yes").err
    assert kept() == []


def test_a_damaged_record_in_either_spool_loses_the_text(repo, kept):
    Transcript(repo.path).prompt("Add VAT")
    repo.run("index")
    (repo.store / "spool").write_text("not a folder, so the other is used")
    spool.keep(repo.project, {"cut": f"log in with {SECRET}"})
    repo.run("list")
    assert kept()
    repo.run("purge", "--matching", SECRET, "--yes")
    assert kept() == []
