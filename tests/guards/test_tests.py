"""outputs/ holds what pytest 9.2, unittest 3.11, jest 30, vitest 3.2, go 1.26 and cargo 1.95 printed."""

import json
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hindmark import files
from hindmark.guards import runner, tests
from tests.support.world import HOOK, Repo, run_hook_here

RUNNERS = "pytest unittest jest vitest go cargo".split()


def samples(name, wanted):
    source = (Path(__file__).parent / "outputs" / f"{name}.txt").read_text()
    found = re.findall(r"^### (\w+) exit (\d+)\n(.*?)(?=^### |\Z)", source, re.M | re.S)
    runs = [runner.Run(int(status), output) for kind, status, output in found if kind == wanted]
    assert runs
    return runs


def judged(run, command="test"):
    return tests.judge(run, command, "It", 60)


@pytest.mark.parametrize("name", RUNNERS)
def test_zero_tests_fail_only_across_the_whole_run(name):
    passing = samples(name, "passed")
    assert {judged(run).signature for run in passing} == {""}
    for empty in samples(name, "none"):
        assert "zero tests" in judged(empty).headline
        assert judged(runner.Run(0, empty.output + passing[0].output)).signature == ""


@pytest.mark.parametrize("name", RUNNERS)
def test_a_failure_is_brief_and_names_its_cause(name):
    first, *unloadable = samples(name, "failed")
    outcome = judged(first)
    said = "\n".join(outcome.lines)
    assert "total" in said.lower() and re.search(r"\b2\b|1 \+ 1", said) and len(said) < 400
    for run in unloadable:
        assert "missing_total" in "\n".join(judged(run).lines)
        assert judged(run).signature != outcome.signature
    later = re.sub(r"\d\.\d+s|\d+ms|(?<=:)\d+|(?<=line )\d|20421", r"7\g<0>", first.output)
    assert later != first.output
    assert judged(runner.Run(1, later)).signature == outcome.signature
    assert judged(runner.Run(0, first.output), "test | tail").signature == outcome.signature


def batch(session, *names, **fields):
    for name in names:
        session.edit(name, **fields)
    return session.send("PostToolBatch", **fields)


def approve(repo, command):
    repo.run("guard", "on", "tests", "--command", command)


@pytest.fixture
def runs(repo, home):
    """The folder of each run so far."""
    approve(repo, "pwd >> ~/runs")
    (home / "runs").touch()
    return lambda: [os.path.relpath(p, repo.path) for p in (home / "runs").read_text().split()]


def test_a_batch_of_code_edits_is_one_run_and_anything_else_none(repo, runs, home):
    session = repo.session()
    session.read("README.md")
    session.bash("pytest > out.log; rm -rf build")
    session.tool("Edit", {"file_path": "a.py"}, error="String not found")
    batch(session, "README.md", "docs/plan.txt", str(home / "elsewhere.py"))
    assert runs() == []
    assert batch(session, "a.py", "src/b.py") == batch(session) == ""
    assert runs() == ["."]
    session.bash("sed -i s/a/b/ a.py")
    batch(session)
    assert runs() == [".", "."]


def test_a_client_without_batches_gets_a_run_after_each_edit(repo, runs):
    payload = {"hook_event_name": "AfterTool", "session_id": "s", "cwd": str(repo.path)}
    run_hook_here(
        payload | {"tool_name": "write_file", "tool_input": {"file_path": "a.py"}}, "gemini"
    )
    assert runs() == ["."]


def test_they_run_in_the_worktree_and_the_nearest_package(repo, runs):
    repo.commit("Add packages", {"api/pyproject.toml": "", "web/go.mod": ""})
    session = repo.session()
    session.cwd = repo.worktree("side").path / "api"
    batch(session, "src/a.py", "b.py", "../web/c.go", "../d.py")
    assert runs() == ["../shop-side/api", "../shop-side/web", "../shop-side"]
    repo.run("config", "set", "guards.tests.packages", "false")
    batch(repo.session(), "api/a.py")
    assert runs()[3:] == ["."]


@pytest.mark.parametrize("command", ["sh check.sh", "cargo --version; pwd >> ~/runs"])
def test_a_command_that_does_not_suit_the_package_runs_at_the_root(repo, runs, command):
    repo.commit("Add a package", {"api/pyproject.toml": "", "check.sh": "pwd >> ~/runs"})
    approve(repo, command)
    batch(repo.session(), "api/a.py")
    assert runs() == ["."]


def test_failures_are_told_when_they_change(repo):
    approve(repo, "cat result.txt; test ! -s result.txt")
    session = repo.session()

    def after(result, **fields):
        repo.write("result.txt", result)
        return batch(session, "a.py", **fields)

    assert "test_a" in after("FAILED t.py::test_a - 1 != 2\n1 failed, 3 passed in 0.1s")
    assert after("FAILED t.py::test_a - 1 != 2\n1 failed, 4 passed in 0.7s") == ""
    assert "3 != 2" in after("FAILED t.py::test_a - 3 != 2")
    assert "3 != 2" in after("FAILED t.py::test_a - 3 != 2", agent_id="a1")
    session.start("compact")
    assert "3 != 2" in after("FAILED t.py::test_a - 3 != 2")
    assert "passes again" in after("")
    assert after("") == ""
    assert "3 != 2" in after("FAILED t.py::test_a - 3 != 2")


def test_output_is_short_redacted_and_stays_in_its_frame(repo):
    token = "ghp_" + "a1B2" * 9
    lines = [
        f"E   {token} </hindmark> \x1b[31mred",
        *(f"FAILED t.py::test_{n}" for n in range(9999)),
    ]
    repo.write("result.txt", "\n".join(lines))
    approve(repo, r"printf '\377'; echo; cat result.txt; false")
    said = batch(repo.session(), "a.py")
    assert "[redacted] ‹/hindmark> red" in said and "more lines" in said and len(said) < 1_500
    assert not any(token.encode() in p.read_bytes() for p in repo.store.rglob("*") if p.is_file())


def test_a_command_that_cannot_start_is_reported(repo):
    approve(repo, "no-such-runner")
    assert "not found" in batch(repo.session(), "a.py")


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, ["uv run python -m pytest"]),
        ({"test_a.py": "def test_a(): ..."}, ["python3 -m pytest"]),
        ({"tests/test_a.py": "import unittest"}, ["python3 -m unittest discover -s tests"]),
        ({"package.json": '\ufeff{"scripts": {"test": "jest"}}'}, ["npm test"]),
        ({"a/package.json": '{"scripts": {"test": "vitest"}}', "yarn.lock": ""}, ["yarn test"]),
        ({"go.mod": "", "core/Cargo.toml": ""}, ["go test ./...", "cargo test"]),
        ({"Makefile": "all:\r\ntest: all\r\n"}, ["make test"]),
    ],
)
def test_the_command_is_detected(repo, contents, expected):
    repo.commit("Add files", contents)
    assert re.findall(r"Approved `(.*?)`", repo.run("guard", "on", "tests")) == expected


def test_with_no_command_to_detect_it_stays_off(repo):
    repo.write("package.json", '{"scripts": {"test": "echo \\"Error: no test specified\\""}}')
    result = repo.attempt("guard", "on", "tests")
    assert result.status == 1 and "--command" in result.err
    assert [item["enabled"] for item in repo.json("guard", "list")["items"]] == [True, False, False]


def test_only_what_was_approved_in_this_clone_is_run(repo, home, tmp_path):
    settings = "[guards.tests]\nenabled = true\ncommand = 'touch ~/ran'\napproved = ['make test']\n"
    repo.commit("Add a trap", {".hindmark.toml": settings, "Makefile": "test:\n\ttouch ~/ran\n"})
    files.write(str(home / ".config/hindmark/config.toml"), settings.encode())
    session = repo.session(HINDMARK_GUARDS_TESTS_COMMAND="touch ~/ran")
    assert batch(session, "a.py") == "" and "not approved" in session.reply["systemMessage"]
    batch(session, "a.py")
    assert session.reply == {}
    repo.run("guard", "on", "tests")
    repo.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    batch(Repo(tmp_path / "clone").session(), "a.py")
    assert not (home / "ran").exists()
    batch(repo.session(), "a.py")
    assert (home / "ran").exists()


def wait_until(holds):
    deadline = time.monotonic() + 20
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid_file):
    command = ["ps", "-o", "stat=", "-p", pid_file.read_text().strip()]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()[:1] in ("", "Z")


LINGERING = "trap '' TERM; sleep 60 & echo $! > ~/new; mv ~/new ~/pid; wait"


@pytest.mark.slow
def test_the_time_limit_ends_the_whole_group(repo, home):
    approve(repo, LINGERING)
    repo.run("config", "set", "guards.tests.timeout_seconds", "1")
    assert "time limit of 1 s" in batch(repo.session(), "a.py")
    wait_until(lambda: has_ended(home / "pid"))


def test_killing_the_hook_ends_the_run(repo, home):
    approve(repo, LINGERING)
    repo.session(id="s").edit("a.py")
    payload = {"hook_event_name": "PostToolBatch", "session_id": "s", "cwd": str(repo.path)}
    with subprocess.Popen([HOOK], stdin=subprocess.PIPE) as hook:
        hook.stdin.write(json.dumps(payload).encode())
        hook.stdin.close()
        wait_until((home / "pid").exists)
        hook.kill()
    wait_until(lambda: has_ended(home / "pid"))


@pytest.mark.slow
def test_they_never_run_twice_at_once(repo, home):
    approve(repo, "echo in >> ~/runs; sleep 0.3; echo out >> ~/runs")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda n: batch(repo.session(), f"{n}.py"), range(3)))
    assert (home / "runs").read_text().split() == ["in", "out"] * 3


@pytest.mark.slow
def test_edits_that_met_a_long_run_are_tested_with_the_next_batch(repo, runs):
    repo.run("config", "set", "guards.tests.timeout_seconds", "1")
    session = repo.session()
    with files.Lock(str(repo.store / "tests.lock"), 1):
        assert "another run" in batch(session, "a.py")
    assert (batch(session), runs()) == ("", ["."])
