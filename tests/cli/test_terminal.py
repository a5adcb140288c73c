"""Commands on a real terminal of 10 lines, and in a pipe."""

import contextlib
import os
import pty
import subprocess

import pytest

from tests.support.world import HINDMARK

pytestmark = pytest.mark.slow


def on_terminal(repo, *arguments, **environment):
    screen, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    environment = os.environ | {"LINES": "10", "COLUMNS": "100", "TERM": "xterm"} | environment
    with subprocess.Popen([HINDMARK, *arguments], cwd=repo.path, env=environment, **streams):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(screen, 1 << 16):
                shown += more
    os.close(screen)
    return shown.decode()


@pytest.fixture
def long_list(repo):
    for number in range(14):
        repo.remember(f"Rule {number} \x1b]0;title\x07 [bold]stays[/bold]", "--kind", "lesson")
    return repo


def test_a_long_result_goes_to_the_pager_with_its_colours_and_its_aside_last(long_list):
    shown = on_terminal(long_list, "list", "--limit", "12", PAGER="sed 's/^/paged /'").splitlines()

    assert len(shown) == 13 and all(line.startswith("paged ") for line in shown)
    assert "\x1b[33mlesson" in shown[0] and "Rule 13 ]0;title [bold]stays[/bold]" in shown[0]
    assert shown[-1] == "paged 2 more; raise --limit to see them"


def test_a_short_result_and_a_pipe_are_not_paged(long_list, monkeypatch):
    monkeypatch.setenv("PAGER", "sed 's/^/paged /'")
    assert "paged" not in on_terminal(long_list, "list", "--limit", "3")
    piped = long_list.run("list")
    assert piped.count("Rule") == 14 and "paged" not in piped and "\x1b" not in piped


@pytest.mark.parametrize("pager", ["", "no-such-pager"])
def test_without_a_working_pager_everything_is_still_shown(long_list, pager):
    assert on_terminal(long_list, "list", HINDMARK_PAGER=pager, PAGER="true").count("Rule") == 14


def test_help_is_paged_and_an_error_stands_out(repo):
    assert on_terminal(repo, "--help", PAGER="sed 's/^/paged /'").startswith("paged ")
    assert on_terminal(repo, "show", "nothing").startswith("\x1b[1;31merror: \x1b[0mno memory")


def test_colours_do_not_count_towards_a_screenful(long_list):
    shown = on_terminal(long_list, "list", "--limit", "8", COLUMNS="80", PAGER="sed 's/^/paged /'")
    assert len(shown) > 80 * 10 and "paged" not in shown


def test_help_is_also_a_command(repo):
    assert repo.run("help", "thread", "new") == repo.run("thread", "new", "--help")


def test_an_aside_follows_the_result_when_both_streams_are_one(repo):
    for words in ("Round half to even", "Prices are in cents"):
        repo.remember(words)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    said = subprocess.run([HINDMARK, "list", "--limit", "1"], cwd=repo.path, **pipes).stdout
    assert said.splitlines()[-1].startswith("1 more")
