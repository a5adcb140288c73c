"""`bank audit` and `bank update`."""

import json

import pytest

from tests.support.bank import age, day, text_of
from tests.support.world import Repo

ACTIVE, PATTERNS = "memory-bank/active-context.md", "memory-bank/system-patterns.md"
SUBJECTS = ["Add the invoice exporter", "Fix rounding of refunds", "feat(api): paginate customers"]


def findings(repo, *command):
    output = repo.attempt("bank", *(command or ["audit"]), "--json")
    items = json.loads(output.out)["items"]
    assert output.status == bool(items) and all(item["remedy"] for item in items)
    return [(item["check"], item["file"], item["line"]) for item in items]


CASES = {
    "80 lines": (ACTIVE, "Words.\n" * 80, []),
    "81 lines": (ACTIVE, "Words.\n" * 81, [("length", 81)]),
    "3 items": (ACTIVE, "## Focus\n- one\n  - detail\n- two\n- three\n## Next\n- four\n", []),
    "4 items": (ACTIVE, "## Focus\n- one\n- two\n- three\n- four\n", [("items", 5)]),
    "4 sections": (ACTIVE, "# Active\n" + "".join(f"## Job {n}\nText.\n" for n in "WXYZ"), [("items", 8)]),
    "long lines": (PATTERNS, "word " * 9_000, [("length", 1)]),
    "done": (ACTIVE, "## Focus\n- [x] one\n## Recently completed\n- two\n", [("done", 2), ("done", 4)]),
    "old log": ("PROGRESS.md", f"- {day(0)} new\n- {day(4)} old\n", [("done", 2)]),
    "duplicate": (PATTERNS, "x\n\n- Only seed the database after migrations run\n", [("duplicate", 3)]),
    "pointer": (PATTERNS, "- Seed the database only after the migrations: LESSONS.md\n", []),
    "state": ("CLAUDE.md", "# R\n## Current status\n- half\n", [("state-in-rules", 2)]),
    "history": ("CLAUDE.md", "# R\n- 2020-01-01: added x\n- 2020-01-02: added y\n", [("state-in-rules", 2)]),
    "rules": ("CLAUDE.md", "## Next.js\n## Status codes\n## Goals\n- ✅ Test\nAsk @alice, use @types/node\n", []),
    "import": ("CLAUDE.md", "@README.md\n@docs/gone.md\n`@quoted.md`\n", [("import", 2)]),
    "conflict": (PATTERNS, "<<<<<<< HEAD\n", [("conflict", 1)]),
    "binary": (PATTERNS, "PK\x03\x04\x14\0\0\0\x08\0word/document.xml", [("unreadable", 1)]),
}  # fmt: skip


@pytest.mark.parametrize(("name", "content", "expected"), CASES.values(), ids=CASES)
def test_each_fault_is_found_at_its_line(bank, name, content, expected):
    bank.write(name, content)
    assert findings(bank) == [(check, name, line) for check, line in expected]


def test_findings_name_file_line_and_remedy_and_limits_are_settings(bank):
    bank.write(".hindmark.toml", "[bank]\nrules_lines = 2\n")
    output = bank.attempt("bank", "audit")
    assert (output.status, output.out) == (
        1,
        "CLAUDE.md:3: has 3 lines, and the limit is 2 (bank.rules_lines)\n"
        "  remedy: keep the rules that every session needs\n",
    )


def test_paths_and_symbols_that_are_gone(bank):
    code = {"src/old.py": "x = 1\n", "src/pay.py": "def charge_card(): ...\ndef refund(): ...\n"}
    bank.commit("Code", code | {".gitignore": "dist/\n"})
    (bank.path / "src/old.py").unlink()
    bank.commit("Less code", {"src/pay.py": "def refund(): ...\n"})
    bank.write(
        PATTERNS,
        "- It is in old.py.\n- Call `charge_card()`\n- See `src/pay.py::void`\n- And `src/never.py`\n"
        "- Fine: `pay.py`, `refund()`, `eval()`, `dist/app.js`, Node.js, and/or, `GET /a/b.json`\n"
        "- Fine: https://example.com/src/a.py, `github.com/a/b.js`, [readme](../README.md)\n"
        "## Rejected\n- `src/other.py`\n",
    )
    assert findings(bank) == [("missing", PATTERNS, line) for line in (1, 2, 3, 4)]


def test_a_retold_changelog_and_a_state_file_far_behind(bank):
    bank.run("config", "set", "bank.commits_behind", "2")
    for number, subject in enumerate(SUBJECTS):
        bank.commit(subject, {f"{number}.py": ""})
    assert findings(bank) == [("behind", "PROGRESS.md", 1)]
    retold = "# P\n- Added invoice exporter\n- Fixed refund rounding\n- Paginate customers\n"
    bank.write("PROGRESS.md", retold)
    assert findings(bank) == [("changelog", "PROGRESS.md", 2)]


@pytest.mark.parametrize("command", ["audit", "update", "compress"])
def test_without_a_bank_the_error_says_what_to_do(repo, command):
    output = repo.attempt("bank", command)
    assert output.status == 1 and "hindmark bank init" in output.err


def test_update_gives_what_happened_since_the_bank_changed(bank):
    bank.commit("Add refunds", {"refund.py": "def refund(): ...\n", ".env": "A=hunter2\n"})
    bank.commit("Configure", {"config/secrets.yaml": "a: hunter2\n"})
    bank.write("refund.py", f"def refund(): ...\nKEY = 'ghp_{'a1B2' * 9}'\n")
    bank.remember("Refund to the same card", "--kind", "decision")
    bank.remember("Store credit", "--kind", "rejection")
    age(bank.write(ACTIVE, "## Focus\n- [x] Refunds\n"), -0.01)

    shown = bank.run("bank", "update")

    for expected in ("Add refunds", "+def refund", "decision: Refund to", "already written"):
        assert expected in shown
    assert f'{ACTIVE}:2: 1 done item lingers: "Refunds"' in shown
    assert not any(said in shown for said in ("Add the bank", "ghp_", "hunter2", "Seed the"))


def test_an_appended_lesson_is_no_update_and_an_ignored_state_file_is(bank, monkeypatch):
    def commits():
        return [commit["subject"] for commit in bank.json("bank", "update")["commits"]]

    bank.remember("Pin the image", "--kind", "lesson")
    bank.commit("Add refunds", {"refund.py": "", ".gitignore": "memory-bank/\n"})
    assert commits() == ["Add refunds"]
    age(bank.write(ACTIVE, "## Focus\n- Refunds\n"), -1)
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{day(-3)}T12:00:00")
    bank.commit("Add payouts", {"payout.py": ""})
    assert commits() == ["Add payouts"]


def test_verify_flags_a_lost_lesson_and_a_retold_commit(bank):
    bank.commit(SUBJECTS[0], {"export.py": ""})
    bank.write("LESSONS.md", "# Lessons\n\n- Always seed the database after migrations run.\n")
    assert findings(bank, "update", "--verify") == []

    bank.write("LESSONS.md", "# Lessons\n")
    bank.write("PROGRESS.md", "# Progress\n- Added the invoice exporter\n")
    expected = [("lost", "LESSONS.md", 3), ("retold", "PROGRESS.md", 2)]
    assert findings(bank, "update", "--verify") == expected
    assert "-- Seed the database" in bank.attempt("bank", "update", "--verify").out
    bank.commit("Update the bank")
    assert findings(bank, "update", "--verify") == expected


def test_verify_notices_a_deleted_file_and_works_outside_git(bank, tmp_path):
    (bank.path / "LESSONS.md").unlink()
    assert findings(bank, "update", "--verify") == [("lost", "LESSONS.md", 3)]

    folder = Repo(tmp_path / "loose")
    folder.write("LESSONS.md", "- Cron runs in UTC\n")
    folder.run("bank", "update")
    folder.write("LESSONS.md", text_of(folder, "LESSONS.md").replace("Cron runs in UTC", "Other"))
    assert findings(folder, "update", "--verify") == [("lost", "LESSONS.md", 1)]
    assert findings(folder) == []


def test_projects_audit_checks_each_projects_bank(bank, tmp_path):
    zoo = Repo.create(tmp_path / "zoo")
    path = zoo.write(ACTIVE, "## Focus\n- Feeding\n- [x] Fences\n")
    for project in (bank, zoo):
        project.run("brief")

    output = bank.attempt("projects", "audit", "--json")

    (item,) = json.loads(output.out)["items"]
    assert output.status == 1 and "Fences" in item["problem"]
    assert [item[k] for k in ("project", "check", "path", "line")] == ["zoo", "bank", str(path), 3]


def test_the_audit_takes_the_forms_of_a_word_for_one_as_search_does(bank):
    bank.write("LESSONS.md", "# Lessons\n\n- Retry a failed query\n- Retries of failing queries\n")
    assert findings(bank) == [("duplicate", "LESSONS.md", 4)]
