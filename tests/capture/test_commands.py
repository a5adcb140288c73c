import pytest

from hindmark.capture import commands, test_runs
from hindmark.clients.activity import Tool


def describe(line, output="", failed=False):
    tool = Tool("id", "Bash")
    tool.text, tool.output, tool.failed = line, output, failed
    return commands.describe(tool, lambda folder: not folder.startswith("/"))


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("cat a.py 'my dir/b.py'", ["a.py", "my dir/b.py"]),
        ("sed -n '1,40p' a.py", ["a.py"]),
        ("head -n 20 a.py | tail -5", ["a.py"]),
        ("cd src && grep -n -A 3 total cart.py", ["src/cart.py"]),
        ("rg total src", []),
        ("bash -c 'cat a.py'", ["a.py"]),
        ("cat $FILE *.py", []),
    ],
)
def test_reading_through_the_shell(line, read):
    step = describe(line)

    assert (step["step"], step["read"]) == ("OBSERVE", read)


@pytest.mark.parametrize(
    ("line", "edited", "created"),
    [
        ("sed -i 's/a/b/' a.py", ["a.py"], []),
        ("sed -i '' -e 's/a/b/' a.py", ["a.py"], []),
        ("perl -pi -e 's/a/b/' a.py", ["a.py"], []),
        ("cat > a.py <<'EOF'\nCONTENT > b.py\nEOF", [], ["a.py"]),
        ("echo 'CONTENT > x' >> notes.txt && ls", [], ["notes.txt"]),
        ("printf CONTENT | tee a.txt", [], ["a.txt"]),
        ("make 2>&1 >/dev/null", [], []),
    ],
)
def test_writing_through_the_shell_stores_no_contents(line, edited, created):
    step = describe(line)

    assert (step["step"], step["edited"], step["created"]) == ("ACT", edited, created)
    assert "CONTENT" not in step["text"]


@pytest.mark.parametrize(
    ("line", "output", "exit_failed", "failures"),
    [
        ("pytest | tail -3", "FAILED t.py::test_a - x\n=== 2 failed, 5 passed in 1s ===", False, 2),
        ("uv run pytest -q", "1 error in 0.1s", True, 1),
        ("mise run test", "--- FAIL: TestA (0s)\nFAIL\tshop\t0.1s\nok  \tshop/b\t0.1s", True, 1),
        ("go test ./... 2>&1 | head", "FAIL\tshop [build failed]", False, 0),
        ("make", "Ran 4 tests in 0.1s\n\nFAILED (failures=3)", True, 3),
        (
            "npm test",
            "Test Suites: 1 failed, 1 total\nTests:       4 failed, 9 passed, 13 total",
            True,
            4,
        ),
        (
            "npx vitest run",
            " Test Files  1 failed (1)\n\x1b[2m      Tests \x1b[22m 2 failed | 3 passed (5)",
            True,
            2,
        ),
        (
            "cargo test",
            "test result: ok. 3 passed; 0 failed;\ntest result: FAILED. 1 passed; 1 failed;",
            True,
            1,
        ),
        ("bundle exec rspec", "12 examples, 2 failures", True, 2),
        ("npx mocha", "  8 passing (1s)\n  1 failing", True, 1),
        ("node --test", "# pass 3\n# fail 1", True, 1),
        ("./mvnw verify", "[ERROR] Tests run: 9, Failures: 2, Errors: 0, Skipped: 0", True, 2),
        ("python3 test_cart.py", "AssertionError", True, 0),
        ("pytest", "=== 5 passed, 1 xfailed in 1s ===", False, None),
        ("pytest && ruff check", "=== 5 passed in 1s ===\nE501 too long", True, None),
        ("CI=1 timeout 60 go test ./...", "ok  \tshop\t0.1s", False, None),
        ("cargo test", "test result: ok. 3 passed; 0 failed;", False, None),
        ("./run-tests.sh", "", False, None),
    ],
)
def test_a_run_is_judged_by_its_output(line, output, exit_failed, failures):
    run = describe(line, output, exit_failed)["tests"]

    assert (run["passed"], run.get("failures")) == (failures is None, failures)


@pytest.mark.parametrize(
    ("line", "output", "exit_failed"),
    [
        ("cat ci.log", "=== 2 failed in 1s ===", False),
        ("pip install pytest", "", True),
        ("make build", "compiled", False),
        ("pytest | grep nothing", "", True),
        ("ruff check tests && pytest", "E501 too long", True),
        ("git commit -m 'fix pytest'", "", False),
    ],
)
def test_no_verdict_without_evidence(line, output, exit_failed):
    assert not describe(line, output, exit_failed).get("tests")


@pytest.mark.parametrize(
    ("later", "earlier", "covers"),
    [
        ("pytest -q", "pytest tests/auth -x", True),
        ("python -m pytest tests", "pytest tests/auth/test_a.py::test_b", True),
        ("make test", "pytest tests/auth", True),
        ("go test ./...", "go test ./auth -run TestA", True),
        ("pytest tests/cart", "pytest tests/auth", False),
        ("pytest tests/auth", "pytest", False),
        ("pytest -k expiry", "pytest", False),
        ("pytest -k expiry", "pytest -k expiry", True),
        ("npm run test:unit", "npm run test:e2e", False),
        ("pytest -p no:cacheprovider -o addopts=", "pytest -x", True),
        ("pytest -x tests/cart", "pytest", False),
        ("go test ./...", "pytest", False),
        ("npm test", "uv run pytest", False),
        ("cd web && npm test", "cd api && npm test", False),
        ("cd api && npm test", "cd api/auth && npx jest", True),
    ],
)
def test_which_runs_cover_which(later, earlier, covers):
    runs = [describe(line, "=== 5 passed in 1s ===", False)["tests"] for line in (later, earlier)]
    assert test_runs.covers(*runs) is covers


@pytest.mark.parametrize(
    ("line", "output", "subject"),
    [
        ("git commit -am x", "[feat/a 1a2b3c4] Add VAT\n 1 file changed", "Add VAT"),
        ("git add -A && git commit -qm 'Add VAT'", "", "Add VAT"),
        ("git commit -q -m \"$(cat <<'EOF'\nAdd VAT\n\nBody\nEOF\n)\"", "", "Add VAT"),
        ("git commit -m x || true", "nothing to commit, working tree clean", None),
        ("cd /tmp/scratch && git commit -m x", "[main 1a2b3c4] x", None),
    ],
)
def test_commits(line, output, subject):
    assert describe(line, output).get("committed", {}).get("subject") == subject


def test_only_a_failure_keeps_output():
    assert "tail" not in describe("make", "built")
    assert "tail" not in describe("cat a.py missing.py", "contents of a", failed=True)
    assert describe("make", "no rule", failed=True)["tail"] == "no rule"
