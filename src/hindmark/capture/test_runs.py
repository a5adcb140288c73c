"""Whether a command ran tests, and how they went. Output counts for more than exit status."""

from __future__ import annotations

import itertools
import os
import re
from pathlib import PurePath

from hindmark import shell
from hindmark.jsontext import Json
from hindmark.shell.syntax import SHELLS, Command

_JUDGED_CHARACTERS = 60_000

_RUNNERS = frozenset(
    """pytest py.test unittest nose2 tox nox jest vitest mocha ava jasmine karma rspec phpunit
    pest ctest gotestsum ginkgo nextest bats prove behave""".split()
)
# Programs that run something else, which their next few words name.
_WRAPPERS = frozenset(
    """make just task mise npm pnpm yarn bun bunx npx deno node uv uvx poetry pdm hatch pipenv
    rye pixi conda python pypy coverage bundle rake rails ruby go cargo dotnet mvn mvnw gradle
    gradlew sbt lein mix swift zig dart flutter bazel turbo nx composer php docker bash sh tsx
    playwright cypress stack cabal manage.py""".split()
)
_NOT_RUNNING = frozenset(
    """install add remove uninstall pip build vet fmt lint ruff mypy eslint tsc black show view
    --version --help --collect-only --co -c""".split()
)
_FILTERS = ("-k", "-m", "-run", "-t", "--grep", "--filter", "--lf", "--testNamePattern", "-tags")
_VALUE_OPTIONS = ("-n", "--tb", "--cov", "--reporter", "--color", "-c", "--config", "-W")
_TASK_RUNNERS = frozenset("make just task mise npm pnpm yarn rake turbo nx composer".split())
# Tools that run only one language's tests.
_LANGUAGES = tuple(
    frozenset(tools.split())
    for tools in (
        "pytest unittest python tox nox",
        "jest vitest mocha npm pnpm yarn",
        "go gotestsum ginkgo",
        "cargo",
        "rspec",
    )
)
_WHOLE_SUITE = frozenset("test tests runtests run check make ci all sh py".split())
_TEST_FOLDERS = ("test", "tests", "spec", "specs")
_LIKE_A_TARGET = re.compile(r"[/.]|test|spec")
_TEST_WORD = re.compile(r"(?:^|[-_:./])(?:tests?|specs?|e2e)(?:$|[-_:.])|^(?:test|runtests)")
_TEST_TASK = re.compile(r"(?:^(?:run[-_]?)?|:)(?:test|(?:specs?|e2e)(?:$|[-_:.]))")
# A program may have any name, such as `load-test`. These say that testing is all that it is for.
_TEST_PROGRAM = re.compile(
    r"(?:run[-_]?)?(?:tests?|specs?|e2e)(?:$|[.:])|test_|.*\.(?:test|spec)\."
)

# Each runner's closing line, where `failed` and `passed` are counts.
_SUMMARIES = (
    re.compile(  # pytest, jest, vitest, cargo, playwright, nextest
        r"(?m)^[= \t]{0,200}(?:Tests:?\s{1,9}|test result: \w+\. |Summary.{0,40}run: )?"
        r"(?=\d+ (?:passed|failed|errors? in|skipped|deselected|warnings?,))(?P<counts>[^\n]{0,200})"
    ),
    re.compile(r"(?m)^FAILED \((?:failures|errors)=(?P<failed>\d+)"),  # unittest
    re.compile(r"(?m)^Ran (?P<passed>[1-9]\d*) tests? in .{1,20}\s{1,4}OK"),
    re.compile(r"(?m)^ {0,9}(?:(?P<passed>\d+) passing|(?P<failed>\d+) failing)\b"),  # mocha
    re.compile(r"(?m)^(?:#|ℹ) (?:pass (?P<passed>\d+)|fail (?P<failed>\d+))$"),  # node
    re.compile(  # rspec, minitest, ExUnit
        r"(?m)^(?P<passed>\d+) (?:examples?|tests?|runs),(?: \d+ assertions,)? (?P<failed>\d+) fail"
    ),
    re.compile(
        r"Tests run: (?P<passed>\d+), Failures: (?P<failed>\d+)(?![^\n]{0,80}Time)"
    ),  # maven
    re.compile(r"- Failed: {1,9}(?P<failed>\d+), Passed: {1,9}(?P<passed>\d+)"),  # dotnet
    re.compile(r"(?m)^\d+ tests? completed, (?P<failed>\d+) failed"),  # gradle
)
_COUNT = re.compile(r"(\d+) (passed|failed|error)")
_GO_FAILURE = re.compile(r"(?m)^(?:\[[\w:-]{1,40}\] )?--- FAIL: (\S+)")
_BROKEN = re.compile(r"(?m)^(?:\[[\w:-]{1,40}\] )?(?:FAIL(?:ED|URES!)?(?:\s|$)|panic: )")
_GO_SUCCESS = re.compile(r"(?m)^(?:\[[\w:-]{1,40}\] )?(?:ok {1,4}\t|PASS$|OK \(\d+ tests?)")
_FAILED_NAME = re.compile(r"(?m)^(?:FAILED|FAIL:|ERROR) (\w[^\s(]{2,200})")
_CRASH = re.compile(r"(?m)^(?:Traceback \(most|\w{0,40}Error\b|error(?:\[E\d+\])?:)")

_NONE_RAN = re.compile(
    r"(?m)^[= ]{0,200}(?:no tests ran|\d+ (?:skipped|deselected|warnings?)\b.* in \d)"  # pytest
    r"|^Ran \d+ tests? in "  # unittest, whose skipped tests are counted apart
    r"|No test(?:s| files) found|\bTests:? +(?:\d+ (?:skipped|todo)|0 total|no tests)"  # jest, vitest
    r"|\[no test(?: files|s to run)\]|^\t\S+\t+coverage: 0\.0%|matched no packages"  # go
    r"|^running 0 tests|^test result: ok\. 0 passed"  # cargo
)
_SOME_RAN = re.compile(
    r"(?m)\b[1-9]\d* (?:x?passed|x?failed|passing|failing|errors?)\b|--- (?:PASS|FAIL)|^FAIL"
    r"|^ok\s(?!.*\[no tests to run\])"
)
_UNITTEST_COUNTS = re.compile(r"(?m)^Ran (\d{1,9}) tests? in .*\s+(?:.*skipped=(\d{1,9}))?")


def ran_nothing(output: str) -> bool:
    """Return whether the whole run had no test. One empty package among others does not count."""
    if not _NONE_RAN.search(output) or _SOME_RAN.search(output):
        return False
    return all(int(run[1]) <= int(run[2] or 0) for run in _UNITTEST_COUNTS.finditer(output))


def reports_failure(output: str) -> bool:
    return not (_read(output) or {"passed": True})["passed"]


def judge(commands: list[Command], output: str, failed: bool | None) -> Json | None:
    """Return the run's command and verdict. `failed` is the whole line's exit status, if known."""
    named = next((command for command in commands if _names_tests(command)), None)
    runner = named or next((command for command in commands if _may_run_tests(command)), None)
    if runner is None:
        return None
    if len(output) > _JUDGED_CHARACTERS:
        output = output[: _JUDGED_CHARACTERS // 2] + "\n" + output[-_JUDGED_CHARACTERS // 2 :]
    verdict = _read(output.replace("\r\n", "\n"))
    if verdict is None and named:
        verdict = _by_status(named, commands, output, failed)
    if verdict is None:
        return None
    return {"command": " ".join(runner.words), "folder": runner.folder, **verdict}


def is_founded(run: Json) -> bool:
    """Return whether a stored run is a test run by today's rules, which are stricter."""
    commands = shell.parse(str(run.get("command")))
    return bool(run.get("passed") or run.get("failures") or run.get("names")) or any(
        map(_names_tests, commands)
    )


def _bare(word: str) -> str:
    name = os.path.basename(word)
    return name.rstrip("0123456789.") if name.startswith("py") else name


def _may_run_tests(command: Command) -> bool:
    """Return whether only the output can tell if it ran tests: `make`, `npm run ci`, `./check`."""
    is_script = command.words[0].startswith(("./", "scripts/", "bin/", "."))
    is_script |= "/" in command.words[0] and bool(_TEST_WORD.search(command.program))
    return (is_script or _bare(command.program) in _WRAPPERS) and "-c" not in command.words


def _names_tests(command: Command) -> bool:
    program, words = _bare(command.program), command.words
    if not _NOT_RUNNING.isdisjoint(words[1:4]) and not (program in _RUNNERS and "-c" in words):
        return False
    if program in _RUNNERS:
        return True
    if program not in _WRAPPERS:
        return "/" in words[0] and bool(_TEST_PROGRAM.match(program))
    if words[:2] in (["go", "run"], ["cargo", "run"]):
        return False
    naming = _TEST_TASK.search if program in _TASK_RUNNERS else _TEST_PROGRAM.match
    targets = [_bare(word) for word in words[1:] if not word.startswith("-")][:4]
    return "--test" in words or any(t in _RUNNERS or naming(t) for t in targets)


def _read(output: str) -> Json | None:
    passed = failed = 0
    for summary in _SUMMARIES:
        for match in summary.finditer(output):
            found = match.groupdict()
            passed += int((found.get("passed") or "0")[:9])
            failed += int((found.get("failed") or "0")[:9])
            for count in _COUNT.finditer(found.get("counts") or ""):
                passed += int(count[1]) if count[2] == "passed" else 0
                failed += int(count[1]) if count[2] != "passed" else 0
        if failed:
            break
    if failed or "FAIL" in output or "panic: " in output:
        go_names = [match[1] for match in _GO_FAILURE.finditer(output)]
        names = go_names or [match[1] for match in _FAILED_NAME.finditer(output)]
        failed = failed or len(go_names)
        if failed or (not passed and _BROKEN.search(output)):
            short = [name.rpartition("::")[2] for name in names[:3]]
            return {"passed": False, "failures": failed, "names": short}
    return {"passed": True} if passed or _GO_SUCCESS.search(output) else None


def _by_status(
    runner: Command, commands: list[Command], output: str, failed: bool | None
) -> Json | None:
    """Judge a run that printed no summary by the exit status, where that is the runner's own."""
    later = commands[commands.index(runner) : -1]
    if failed is None or any(command.followed_by != "&&" for command in later):
        return {"passed": False, "failures": 0, "names": []} if _CRASH.search(output) else None
    if not failed:
        return {"passed": True}
    is_alone = all(command is runner or command.program == "cd" for command in commands)
    return (
        {"passed": False, "failures": 0, "names": []} if is_alone or _CRASH.search(output) else None
    )


def covers(later: Json, earlier: Json) -> bool:
    """Return whether a later run ran at least the tests that an earlier one did."""
    suite, targets, filters = _scope(later)
    earlier_suite, earlier_targets, earlier_filters = _scope(earlier)
    if (filters and filters != earlier_filters) or _are_apart(later, earlier, suite, earlier_suite):
        return False
    if not targets:
        # `make test` runs what `pytest x` ran, but `test:unit` does not run `test:e2e`.
        name = set(re.split(r"[-_:.]", os.path.basename(suite[-1])))
        is_whole = suite[-1] in _RUNNERS or name <= _WHOLE_SUITE
        return suite == earlier_suite or is_whole
    return bool(earlier_targets) and all(
        any(target.startswith(wider) for wider in targets) for target in earlier_targets
    )


def _are_apart(later: Json, earlier: Json, suite: list[str], earlier_suite: list[str]) -> bool:
    """Return whether two runs are of different languages' tests, or of different folders'."""
    own, other = (
        {n for n, tools in enumerate(_LANGUAGES) if not tools.isdisjoint(words)}
        for words in (suite, earlier_suite)
    )
    folder, earlier_folder = (PurePath(run.get("folder") or "") for run in (later, earlier))
    # A run without a `cd` was wherever the shell had been left, so only two named folders tell.
    is_elsewhere = folder.parts and earlier_folder.parts and folder.anchor == earlier_folder.anchor
    is_elsewhere = is_elsewhere and not earlier_folder.is_relative_to(folder)
    return bool(is_elsewhere or (own and other and own.isdisjoint(other)))


def _scope(run: Json) -> tuple[list[str], list[str], list[str]]:
    """Return a run's words as its suite, the paths that it names, and its filters."""
    words = str(run.get("command")).split() or [""]
    if len(words) > 1 and _bare(words[0]) in (*SHELLS, "python") and "." in words[1][1:]:
        words = words[1:]  # a script
    suite, targets, filters = [_bare(words[0])], [], []
    for before, word in itertools.pairwise(words):
        is_runner = suite[-1] in _RUNNERS or "/" in word
        if word in _RUNNERS:
            suite.append(word)
        elif before in _FILTERS or (word.partition("=")[0] in _FILTERS and word != "-m"):
            filters.append(word)
        elif word.startswith("-") or word[0].isdigit() or before in _VALUE_OPTIONS:
            continue
        elif before.startswith("-") and suite[-1] in _RUNNERS and not _LIKE_A_TARGET.search(word):
            continue  # the value of some other option
        elif word in ("./...", ".") or (word.strip("./") in _TEST_FOLDERS and is_runner):
            continue  # all of them
        elif "/" in word or "." in word or suite[-1] in _RUNNERS:
            targets.append(word.removeprefix("./").removesuffix("..."))
        else:
            suite.append(word)
    return suite, targets, filters
