"""What every command prints: fitted to a terminal, plain in a pipe, and never driving either."""

import contextlib
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from hindmark.cli import layout, main
from hindmark.snapshots import take
from tests.support import commands
from tests.support.transcript import Transcript
from tests.support.world import Repo

pytestmark = pytest.mark.slow

OWN_STYLES = re.compile(r"\x1b\[(?:[012]|(?:1;)?3[1236])m")
STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
PLANTED = "\x1b]0;title\x07\x1b[45m\x9b2J\r\u202e[red]planted[/red]"
LONG = "Keep the sessions in signed cookies, since every service can check them without a store"
JAPANESE = "機能/日本語の検索"


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def shown(monkeypatch):
    def run(repo, line, columns=80):
        monkeypatch.setenv("COLUMNS", str(columns))
        screen = Screen()
        with contextlib.chdir(repo.path), contextlib.redirect_stdout(screen):
            assert main.run(line.split()) == 0, line
        return screen.getvalue()

    return run


def plain(said):
    return OWN_STYLES.sub("", said).splitlines()


def work(repo, said):
    Transcript(repo.path, days_ago=1).prompt(said).edit("tax.py").say("Fixed it.")
    repo.run("goal", said)
    session = repo.session()
    session.start()
    session.prompt(f"Rework the login. {said}")
    session.edit("login.py")
    session.answer(f"Reworked it. {said}\n\nNext: {said}")
    repo.commit(said[:70], {"login.py": "def login():\n    pass\n"})
    memory = repo.remember(f"Note {said}", "--why", said, "--about", "login.py")
    repo.write("login.py", f"# {said}\n")
    return [
        *("status", "list", "list --all", "brief", "brief --depth 3", "log", "log --graph"),
        *("search login", "why login.py", "related login.py", "explain", "review", "projects"),
        *("thread list", "resume --list", "config list", "guard list", "show HEAD"),
        *(f"show {memory}", f"show {session.id}"),
    ]


def test_results_fit_the_terminal_and_a_pipe_gets_whole_plain_lines(repo, shown):
    repo.git("checkout", "-qb", JAPANESE)
    lines = work(repo, f"{LONG} {'日本語の文章' * 9}")
    repo.run("bank", "init", "--yes")
    repo.remember(LONG, "--kind", "decision")
    for line in [*lines, "bank update"]:
        for columns in (80, 120):
            words = shown(repo, line, columns).partition("diff --git")[0]  # a diff is never wrapped
            assert max(map(cell_len, plain(words))) <= columns, line
        piped = repo.run(*line.split())
        assert "\x1b" not in piped and " \n" not in piped.partition("diff --git")[0], line
    assert LONG in repo.run("list") and LONG in repo.run("log", "--graph")
    for line in ("log", "log --graph", "explain"):
        said = repo.run(*line.split())
        assert "just now" in said.lower() and not re.search(r"\d\d:\d\d", said), line


def test_nothing_stored_drives_the_terminal(tmp_path, shown):
    repo = Repo.create(tmp_path / "shop\x1b[45m")
    repo.git("config", "user.name", "Ann\x1b[45m")
    repo.git("checkout", "-qb", "feat\x9b2J\u202e")
    repo.commit("Add a file", {"a\x1b[45m.py": "import login\n"})
    repo.write(".claude/skills/odd/SKILL.md", '---\nname: odd\ndescription: "\\e[45m"\n---\n')
    repo.write("LESSONS.md", f"# Lessons\n\n- {PLANTED}\n")
    lines = work(repo, PLANTED)
    with repo.workspace() as workspace:
        notes = Repo(take.folder_of(workspace))
    notes.write("MEMORY.md", "plain\n")
    repo.run("snapshot", "take")
    notes.write("b\x1b[45m.md", PLANTED)
    lines += [
        "snapshot diff",
        "skills",
        "bank update",
        "projects audit",
        "export --all --with-trace",
    ]
    for line in [*lines, "list --json", "export --format jsonl", "snapshot take", "snapshot log"]:
        assert not STEERING.search(OWN_STYLES.sub("", shown(repo, line))), line
        piped = repo.attempt(*line.split())
        assert not STEERING.search(piped.out + piped.err), line
    assert "[red]planted[/red]" in shown(repo, "list", 300)
    assert not STEERING.search(repo.attempt("why", PLANTED).err)


def test_columns_line_up_beside_wide_characters(repo, shown):
    repo.remember("Round late")
    repo.git("checkout", "-qb", JAPANESE)
    repo.remember("Index by bigram")
    for lines in (repo.run("list").splitlines(), plain(shown(repo, "list"))):
        assert len(lines) == 2
        assert len({cell_len(line.partition("just now")[0]) for line in lines}) == 1


def test_prose_goes_under_its_row_where_it_would_be_a_sliver(repo, shown):
    repo.git("checkout", "-qb", "feat/signed-cookies")
    repo.remember(LONG)
    narrow, wide = (plain(shown(repo, "list", columns)) for columns in (80, 140))
    assert narrow[0].endswith("just now") and narrow[1].startswith("    Keep the sessions")
    assert len(wide) == 1 and wide[0].endswith(LONG)


def test_a_thread_shows_its_id_only_beside_a_namesake(repo):
    for expected in (0, 2):
        repo.git("checkout", "-qb", "spike")
        repo.commit(f"Try {expected}", {"idea.py": f"{expected}\n"})
        repo.remember(f"Idea {expected}")
        assert len(re.findall(r"\bt-\w{6}", repo.run("thread", "list"))) == expected
        repo.git("checkout", "-q", "main")
        repo.git("branch", "-D", "spike")
        repo.run("index")


def test_no_color_is_obeyed(repo, shown, monkeypatch):
    assert "\x1b[1m" in shown(repo, "status")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in shown(repo, "status")


def test_help_names_and_explains_every_argument(repo, shown):
    for command in commands.everything():
        usage, *rest = plain(shown(repo, f"{command.name} --help"))
        assert usage.startswith(f"Usage: hindmark {command.name}")
        assert all(operand.name in usage for operand in command.operands), usage
        assert not re.search(r"False|\bSTR\b|CHOICE|required\]|│", "\n".join(rest)), usage
        assert not [line for line in rest if re.fullmatch(r"  \S+( [A-Z]+)?", line)], usage
        assert max(map(len, rest)) <= 80
    assert "\nCommands\n  list " in repo.run("thread", "--help")


@given(st.text(" ab-日本é\u0301🙂", max_size=80), st.integers(4, 30), st.integers(0, 2))
def test_wrapping_fits_and_loses_nothing(said, room, hang):
    lines = layout.wrap(said, room, hang)
    assert max(map(cell_len, lines)) <= room
    assert "".join(lines).replace(" ", "") == said.replace(" ", "")
