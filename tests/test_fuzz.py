"""The project's own parsers, on seeded random text and on long text made to slow patterns down.

Transcripts, bank files and guarded command lines are fuzzed beside their other tests.
"""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hindmark import clock, shell
from hindmark.capture import answers, caveats, options, requests, test_runs
from hindmark.hints import pressure
from hindmark.language import date_ranges
from hindmark.memory import projection
from hindmark.redaction import redact
from hindmark.search import prompts, queries
from hindmark.store import events
from tests.support.world import ROOT

pytestmark = pytest.mark.slow

NOW = clock.parse("2026-03-01T00:30:00Z")
PIECES = [
    *"""yesterday last week month year ago days on in at since before Tuesday June Feb 29 30 31 0 1
    12 99999999999 14:22 25:61 pm 2026-02-30 0001-01-01 9999-12-31 ² ٣ AND NOT NEAR( src/a.py C++ PAY-204
    缓存 İ ß won't token= Bearer <private> </private> -----BEGIN password: ://a: cat cd git sed -i -c
    sh pytest <<EOF EOF $( 2>&1 && env -C case if then [[ ]]
    Next: option plan passed failed URGENT either or""".split(),
    *"\"'`\\|;&<>()[]{}*#-_.,:=/?!$ \t\n\r\0\x1b\u2028\u0301",
    *("```", "\n1. ", "\n- ", "\n# ", "**"),
]
_spaced = st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from(["", " ", " "]))
texts = st.lists(_spaced.map("".join), max_size=25).map("".join)


def read_command(line):
    commands = shell.parse(shell.without_documents(line)[0])
    return [shell.files_read(c) + shell.files_changed(c) + shell.files_written(c) for c in commands]


PARSERS = {
    "search": lambda text: queries.of_search(text, NOW),
    "prompt": lambda text: (prompts.read(text, NOW), pressure.pressures(text)),
    "redaction": lambda text: redact.ends(text, 8_000),
    "command": lambda text: (read_command(text), shell.without_echoed_files(text)),
    "test output": lambda text: test_runs.judge(shell.parse("pytest"), text, None),
    "request": lambda text: [
        read(text[:8_000]) for read in (requests.classify, requests.gist, requests.plan_title)
    ],
    "answer": lambda text: [
        read(text[:8_000])
        for read in (answers.outcome, answers.remaining, answers.question, caveats.doubts)
    ],
    "choice": lambda text: options.choice(text[:8_000], text[:8_000]),
}


@settings(max_examples=200)
@given(texts)
def test_no_text_makes_a_parser_fail_and_what_they_take_from_it_is_bounded(text):
    for parse in PARSERS.values():
        parse(text)
    assert len(requests.gist(text, 40)) <= 40 and len(answers.outcome(text, limit=40)) <= 40
    assert "\0" not in redact.head(text, 40) and len(redact.head(text, 40)) <= 40


@given(texts)
def test_a_date_is_a_period_that_starts_before_it_ends(text):
    period = date_ranges.find(date_ranges.words_of(text), NOW)
    assert period is None or period.start < period.end


@given(st.lists(st.text().filter(lambda word: "\0" not in word), min_size=1, max_size=5))
def test_quoted_words_are_read_as_the_shell_would(words):
    quoted = " ".join("'" + word.replace("'", "'\\''") + "'" for word in words)
    assert [command.words for command in shell.parse(f"echo {quoted}")] == [["echo", *words]]


def test_any_text_can_be_searched_for(repo):
    repo.remember("Prices are in cents")

    @given(texts.filter(lambda text: "\0" not in text))
    def search(text):
        result = repo.attempt("search", "--json", "--", f"cents {text}")
        assert result.status == 0 and "items" in json.loads(result.out), result.err

    search()


_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=3,
)
_KEYS = """kind text why scope about anchors pinned done replaced_by type name state parent rejection
    unclear ended source target commit until ends carriers commits tip id files second replaces step
    action read edited tests committed tasks choices switched worktree turn""".split()
_KINDS = "memory memory.change thread thread.change parent landing link retract commit step".split()
_spoiled = st.tuples(
    st.sampled_from(_KINDS), st.dictionaries(st.sampled_from(_KEYS), _values, min_size=8)
)


def test_no_segment_spoils_what_else_is_stored(repo):
    repo.remember("Prices are in cents", "--pin")
    repo.git("checkout", "-qb", "feat/tax")
    repo.remember("On the branch")
    lines = []

    @given(_spoiled)
    def collect(spoiled):
        kind, data = spoiled
        number, subject = len(lines), f"{kind[0]}-{kind.partition('.')[0]}{len(lines) % 4}"
        event = {"v": 1, "id": f"e-{number}", "kind": kind, "time": "", "clock": NOW + number}
        where = {
            "subject": None if kind == "step" else subject,
            "thread": "trunk",
            "session": "abc123",
        }
        lines.append(json.dumps(event | where | {"data": data}))

    collect()
    with repo.workspace() as workspace, workspace.journal.transaction():
        for line in lines:
            if event := events.decode(line):
                workspace.journal.add(event, events.MEMORY, line)
        projection.refresh(workspace.journal)

    repo.git("checkout", "-q", "main")
    for command in (
        "index",
        "list --all",
        "log",
        "log --graph",
        "thread list",
        "show abc123",
        "status",
    ):
        repo.run(*command.split())
    assert "Prices are in cents" in repo.run("brief", "--depth", "3")
    assert "Prices are in cents" in repo.session().start()


def test_long_repetitive_text_is_finished():
    # The limit is no measure of speed: a pattern that backtracks runs far beyond it.
    script = """
from tests.test_fuzz import PARSERS
for piece in [*" a1\\n`*-([<\\"'\\\\", "a.", "a/", "$(", "<<a\\n", "\\n1. ", "1 passed", "last ", "either "]:
    for parse in PARSERS.values():
        parse(piece * (100_000 // len(piece)) + "\\x01")
print(True)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, timeout=300
    )
    assert done.stdout == b"True\n", done.stderr.decode()
