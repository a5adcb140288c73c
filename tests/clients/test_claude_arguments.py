import shlex

import pytest

from hindmark.clients.claude import arguments


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("-c", "--resume ID"),
        ("--continue 'fix it'", "--resume ID 'fix it'"),
        ("'fix it' -c", "'fix it' --resume ID"),
        ("--model opus -c --fork-session", "--model opus --resume ID --fork-session"),
        ("--model=opus -c", "--model=opus --resume ID"),
        ("--dangerously-skip-permissions -c", "--dangerously-skip-permissions --resume ID"),
        ("--add-dir a b -c hello", "--add-dir a b --resume ID hello"),
        ("--debug -c", "--debug --resume ID"),
        ("-p -c -- -c", "-p --resume ID -- -c"),
        ("-pc hello", "--resume ID -p hello"),
        ("-cn -c", "--resume ID -n -c"),
        ("-nwork -c", "-nwork --resume ID"),
        ("-c --verbose --continue", "--resume ID --verbose"),
        ("--name mcp -c", "--name mcp --resume ID"),
        ("--append-system-prompt -c -c ''", "--append-system-prompt -c --resume ID ''"),
    ],
)
def test_a_request_to_continue_becomes_one_to_resume(given, wanted):
    assert arguments.continues(shlex.split(given))
    assert arguments.resuming(shlex.split(given), "ID") == shlex.split(wanted)


@pytest.mark.parametrize(
    "given",
    [
        "",
        "-p 'what does -c mean'",
        "--append-system-prompt -c",
        "--an-option-of-next-year --continue",
        "-n -c",
        "-dc",
        "-- -c",
        "mcp add tool sh -c run",
        "--verbose mcp add tool sh -c run",
        "a-command-of-next-year -c",
        "-c --resume other",
        "-c --resume=other",
        "-cr other",
        "-w feature -c",
        "-c --help",
        "--continue=yes",
    ],
)
def test_anything_else_is_left_alone(given):
    assert not arguments.continues(shlex.split(given))
    assert arguments.resuming(shlex.split(given), "ID") == shlex.split(given)


@pytest.mark.parametrize("session", ["--dangerously-skip-permissions", "-p", "", "a b", "a/b", "é"])
def test_an_id_that_could_be_read_as_something_else_is_refused(session):
    with pytest.raises(ValueError, match="not a session id"):
        arguments.resuming(["-c"], session)
