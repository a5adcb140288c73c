import json

import pytest

from hindmark.transfer import h5i_wording
from tests.support.other_tools import (
    TOKEN,
    Context,
    commit_files,
    purge_memory,
    stored_bytes,
)
from tests.support.world import Repo, faults

ROADMAP = """# Project Roadmap

## Goal
Take payments in euros

## Milestones
- [x] Initial setup
- [x] Prices are decimals
- [x] edited shop/cart.py; edited shop/tax.py
- [ ] Refunds

## Notes
- [2025-03-04 09:30 UTC] `main`: Prices are decimals
_Add project-wide notes here._
"""


def main_context():
    main = Context()
    main.log("23:50:00", "OBSERVE", "read shop/cart.py")
    main.log("23:58:00", "THINK", "Floats lose cents.\nDecimals do not: 小数")
    main.log("09:10:00", "ACT", "edited shop/cart.py")
    main.log("09:20:00", "NOTE", "TODO: round the VAT")
    main.checkpoint("2025-03-04 09:30", "Prices are decimals", "Carts and invoices both")
    return main.checkpoint("2025-03-04 09:40", "edited shop/cart.py; edited shop/tax.py")


def log(repo, *options):
    return [(item["time"][:16], item["text"]) for item in repo.json("log", *options)["items"][::-1]]


def states(repo):
    return {item["name"]: item["state"] for item in repo.json("thread", "list")["items"]}


def test_goals_milestones_and_reasoning_come_over_without_the_filler(repo):
    main_context().save(repo, {"main.md": ROADMAP})
    refs = repo.git("for-each-ref")

    planned = repo.json("import", "h5i", "--dry-run")
    assert repo.texts("--all") == [] and log(repo) == []
    report = repo.json("import", "h5i")

    assert report == planned | {"dry_run": False}
    assert report["imported"] == {"goal": 1, "milestone": 2, "todo": 1, "step": 1}
    assert report["skipped"] == {
        "steps that only name a file or the next call": 2,
        "automatic milestones": 1,
    }
    lines = repo.lines()
    assert lines["Phase"] == "Take payments in euros (main)"
    assert lines["Next"].startswith("round the VAT")
    assert "[ ] Refunds" in lines["Milestone"] and "[x] Prices are decimals" in lines["Milestone"]
    assert ("2025-03-03T23:58", "Floats lose cents.\nDecimals do not: 小数") in log(repo)
    assert (
        repo.json("list", "--kind", "milestone")["items"][0]["detail"] == "Carts and invoices both"
    )
    assert [item["kind"] for item in repo.json("search", "floats")["items"]] == ["session"]
    assert (repo.git("for-each-ref"), faults()) == (refs, [])


def test_a_second_import_adds_only_what_is_new_and_revives_nothing(repo):
    main = main_context().save(repo, {"git-goals/main.md": "Take euros"})
    repo.run("import", "h5i")
    repo.run("forget", repo.json("list", "--kind", "todo")["items"][0]["id"])
    assert repo.json("import", "h5i")["imported"] == {}

    main.log("10:00:00", "THINK", "Rejected Stripe: it has no SEPA mandates here")
    main.save(repo, {"git-goals/main.md": "Take dollars"}, stamp="2025-03-06 11:00")

    assert repo.json("import", "h5i")["imported"] == {"rejection": 1, "goal": 1}
    assert repo.texts() == ["Take dollars", "Stripe", "Prices are decimals"]
    assert repo.lines()["Rejected"].startswith("Stripe, because it has no SEPA mandates here")


def test_a_goal_that_was_set_here_is_not_displaced(repo):
    repo.run("goal", "Ship the checkout")
    Context().save(repo, {"main.md": ROADMAP}, stamp="2099-01-01 00:00")
    repo.run("import", "h5i")
    assert repo.texts("--kind", "goal") == ["Ship the checkout"]


def test_each_entry_goes_to_the_branch_that_wrote_it(repo):
    repo.git("branch", "feat/vat")
    main = main_context()
    vat = Context("feat/vat", "Charge VAT", main).log("11:00:00", "THINK", "Rates vary by country")
    cache = Context("try/cache", "Cache the rates", main).log("12:00:00", "THINK", "Rates are slow")
    cache.checkpoint("2025-03-04 12:30", "Rates are cached for an hour")
    idea = Context("try/crypto", "Take coins", vat)
    for context in (vat, cache, idea, main.merge("2025-03-04 13:00", cache)):
        context.save(repo)

    repo.run("import", "h5i")

    assert states(repo) == {
        "main": "open",
        "feat/vat": "open",
        "try/cache": "landed",
        "try/crypto": "open",
    }
    assert [text for _, text in log(repo, "--thread", "feat/vat")] == ["Rates vary by country"]
    assert log(repo, "--thread", "try/cache")[0] == ("2025-03-04T12:00", "Rates are slow")
    assert log(repo, "--thread", "try/crypto") == []
    briefing = repo.run("brief")
    assert "Rates are cached for an hour" in briefing and "lately" not in briefing
    repo.git("checkout", "-q", "feat/vat")
    assert repo.lines()["Phase"].startswith("Charge VAT")


def test_a_commits_note_is_shown_with_the_commit(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2025-03-05T10:00:00Z")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2025-03-05T10:00:00Z")
    commit = repo.commit("Add VAT", {"tax.py": "RATE = 19\n"})
    decision = {
        "location": "tax.py:1",
        "choice": "One rate",
        "alternatives": ["a table"],
        "reason": "one country",
    }
    note = {
        "ai_metadata": {"prompt": "add VAT to the totals"},
        "timestamp": "2025-03-05T10:00:00Z",
        "decisions": [decision],
    }
    commit_files(repo, "refs/h5i/notes", {f"{commit[:2]}/{commit[2:]}": json.dumps(note)})

    repo.run("import", "h5i")

    shown = repo.json("show", "HEAD")
    assert shown["sessions"][0]["turns"][0]["prompt"] == "add VAT to the totals"
    assert [(m["text"], m["why"]) for m in shown["memories"]] == [
        ("One rate rather than a table in tax.py", "one country")
    ]
    assert repo.json("import", "h5i")["imported"] == {}


def test_secrets_are_redacted_everywhere_and_snapshots_keep_their_commit(repo):
    head = repo.git("rev-parse", "HEAD")
    main = Context().log("10:00:00", "THINK", f"The key is {TOKEN}")
    main.checkpoint("2025-03-04 10:30", f"Rotated {TOKEN}", f"It was {TOKEN}")
    main.save(repo, {f"git-goals/{TOKEN}.md": f"Stop using {TOKEN}"})
    commit_files(
        repo, "refs/h5i/notes", {head: json.dumps({"ai_metadata": {"prompt": f"use {TOKEN}"}})}
    )
    meta = json.dumps({"commit_oid": head, "timestamp": "2025-03-04T10:30:00Z"})
    texts = {"_meta.json": meta, "keys.md": f"Deploy with {TOKEN}\n", f"{TOKEN}.md": "named so"}
    commit_files(repo, "refs/h5i/memory", texts)
    for name, content in texts.items():
        repo.write(f".git/.h5i/memory/{head}/{name}", content)

    assert repo.json("import", "h5i")["redacted"] == 5

    assert TOKEN.encode() not in stored_bytes(repo)
    (snapshot,) = [s for s in repo.json("snapshot", "log")["items"] if s["reason"] == "imported"]
    assert (snapshot["commit"], snapshot["files"], snapshot["redacted"]) == (
        head,
        ["keys.md"],
        ["keys.md"],
    )


@pytest.mark.slow
def test_a_purge_in_one_clone_stops_the_import_in_another(repo, tmp_path):
    main_context().save(repo)
    repo.run("import", "h5i")
    purge_memory(repo, repo.json("list", "--kind", "todo")["items"][0]["id"])
    repo.run("purge", repo.json("search", "floats")["items"][0]["id"], "--yes")
    assert repo.json("import", "h5i")["skipped"]["records that were purged"] == 2
    assert b"Floats lose" not in stored_bytes(repo)

    repo.run("export", tmp_path / "shop.jsonl")
    other = Repo.create(tmp_path / "other")
    other.run("import", tmp_path / "shop.jsonl")
    other.run("import", "h5i", repo.path)
    assert other.texts("--all") == ["Prices are decimals"]


def test_the_old_layout_and_a_bundle_are_read_too(repo, tmp_path):
    old = Repo.create(tmp_path / "old")
    files = {f"branches/main/{name}": text for name, text in main_context().files.items()}
    del files["branches/main/dag.json"]
    files["branches/try/coins/commit.md"] = Context("try/coins", "Take coins").commits
    commit_files(old, "refs/h5i/context-legacy", files | {"main.md": ROADMAP})
    old.git("bundle", "create", "--quiet", str(tmp_path / "old.bundle"), "--all")

    report = repo.json("import", "h5i", tmp_path / "old.bundle")

    assert report["imported"] == {"goal": 2, "milestone": 2, "todo": 1, "step": 1}


def test_what_is_damaged_is_named_and_the_rest_comes_over(repo):
    main_context().save(repo, {"dag.json": '{"nodes": [{"id'})
    Context("lost", "Lost work").save(repo)
    Context("noise", "Noisy work").save(repo, {"trace.md": bytes(range(256))})
    commit_files(repo, "refs/h5i/notes", {repo.git("rev-parse", "HEAD"): "[1"})
    repo.write(".git/.h5i/session_log/abc/analysis.json", "nonsense")
    tree = repo.git("rev-parse", "refs/h5i/context/lost^{tree}")
    (repo.path / ".git/objects" / tree[:2] / tree[2:]).unlink()

    output = repo.attempt("import", "h5i")

    assert output.status == 1
    for named in (
        "dag.json of main",
        "context/lost cannot",
        "trace.md in refs/h5i/context/noise is not text",
        "the note on",
        "analysis.json",
        "5 damaged parts",
    ):
        assert named in output.err
    assert {"round the VAT", "Noisy work"} <= set(repo.texts("--all"))


def test_a_missing_store_is_named(repo, tmp_path):
    assert "git fetch origin 'refs/h5i/*" in repo.attempt("import", "h5i").err
    assert "no file or folder" in repo.attempt("import", "h5i", "nowhere").err
    assert "not in a git repository" in repo.attempt("import", "h5i", tmp_path).err
    assert "neither a git bundle" in repo.attempt("import", "h5i", "README.md").err
    assert "neither a tool nor a file" in repo.attempt("import", "mem0").err


@pytest.mark.parametrize(
    ("said", "is_empty"),
    [
        ("read Makefile", True),
        ("wrote /home/dev/my shop/cart.py", True),
        ('searched . for "AGENTS.md"', True),
        ("Let me run the tests:", True),
        ("added retries", False),
        ("edited cart.py: totals are now rounded once", False),
        ("Let me explain. The cache is stale after a deploy.", False),
    ],
)
def test_only_steps_that_say_nothing_are_filler(said, is_empty):
    assert h5i_wording.is_empty_step(said) == is_empty


@pytest.mark.parametrize(
    ("summary", "is_automatic"),
    [
        ("session ended (auto-checkpoint)", True),
        ("edited a.py; wrote b.py; edited docs/re…", True),
        ("rewrote the cart: totals are rounded once, and ta…", True),
        ("rewrote the cart", False),
        ("Added refunds; edited a.py", False),
    ],
)
def test_only_checkpoints_made_of_actions_are_filler(summary, is_automatic):
    actions = ["rewrote the cart: totals are rounded once, and taxes twice"]
    assert h5i_wording.is_automatic(summary, actions) == is_automatic
