"""Commands that are read without the parser."""

import inspect
import random
import subprocess
import sys

import pytest

from hindmark.cli import commands, parser, plain

COVERED = [name for name in commands.TARGETS if plain.covers(name)]
WORDS = (
    *("cache", "two words", "", " ", "none", "None", "null", "true", "help", "list", "a=b", "表"),
    *("0", "1", "7", "007", "٣", "1_0", "1.5", "0x10", "10000000000", "[1]", '["a"]', '{"a": 1}'),
    *("@file", "-", "--", "-5", "-h", "--help", "--no-json", "--limit=3", "--nothing", "--jso"),
)


def in_full(command, words, options):
    bound = inspect.signature(command).bind(*words, **options)
    bound.apply_defaults()
    return bound.arguments


@pytest.mark.parametrize("name", COVERED)
def test_what_is_read_without_the_parser_reads_the_same_with_it(name):
    rng, app = random.Random(name), parser.build(name)
    parameters = inspect.signature(commands.load(name)).parameters
    options = [f"--{one.replace('_', '-')}" for one in parameters]
    calls = {}
    for _ in range(400):
        given = [rng.choice(rng.choice([WORDS, options])) for _ in range(rng.randrange(6))]
        if len(calls) < 40 and (call := plain.read([name, *given])):
            calls[name, *given] = call

    assert len(calls) > 1
    for arguments, call in calls.items():
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        parsed = in_full(command, bound.args, bound.kwargs)
        assert (call.func, in_full(call.func, call.args, call.keywords)) == (command, parsed)


@pytest.mark.parametrize(
    "arguments",
    [["list", "--limit", "5"], ["search", "keys", "--json"], ["remember", "Keys", "--why", "so"]],
)
def test_an_everyday_command_does_not_load_the_parser(repo, arguments):
    code = "from hindmark.cli.start import main; main()"

    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", code, *arguments],
        cwd=repo.path,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0
    assert "hindmark.store.journal" in done.stderr
    assert "cyclopts" not in done.stderr
