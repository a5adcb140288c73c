import pytest

from tests.mcp.test_server import converse
from tests.support.other_tools import (
    TOKEN,
    Branchwise,
    everything_in,
    purge_memory,
    stored_bytes,
)
from tests.support.transcript import Transcript
from tests.support.world import Repo, faults


@pytest.fixture
def store(repo):
    return Branchwise(repo)


def found(repo):
    items = repo.json("list", "--all")["items"][::-1]
    return [(item["thread"], item["kind"], item["text"]) for item in items]


def test_entries_come_over_to_their_branches(repo, store):
    repo.git("branch", "功能/登录")
    repo.git("branch", "feat/vat")
    store.save("main", "[pattern] Totals are decimals", "Two lines\n- and a bullet", "[decision]")
    store.save("功能/登录", f"[Decision] 使用 JWT {TOKEN}")
    store.write("branches/feat--vat.md", "cut off by trimming\n- [2025-03-06 09:00] [debug] Skew\n")
    store.write("branches/_detached/12a9d4b.md", "- [2025-03-07 09:00] good here\n")
    before = everything_in(store.folder)

    planned = repo.json("import", "branchwise", "--dry-run")
    assert found(repo) == []
    assert repo.json("import", "branchwise") == planned | {"dry_run": False}

    assert planned["skipped"] == {"entries that are empty, or all secret": 1}
    assert sorted(found(repo)) == [
        ("detached HEAD at 12a9d4b", "note", "good here"),
        ("feat/vat", "note", "Skew"),
        ("feat/vat", "note", "cut off by trimming"),
        ("main", "lesson", "Totals are decimals"),
        ("main", "note", "Two lines\n- and a bullet"),
        ("功能/登录", "decision", "使用 JWT [redacted]"),
    ]
    assert "Skew" not in repo.run("brief") and TOKEN.encode() not in stored_bytes(repo)
    assert repo.json("import", "branchwise")["imported"] == {}
    assert (everything_in(store.folder), faults()) == (before, [])


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")]
)
def test_a_file_reads_the_same_however_it_was_saved(repo, store, encoding, newline):
    content = "# Notes\n\n- [2025-03-05 10:15] Café\nau lait\n* [2025-03-05 10:16] [decision] Tea\n"
    store.write("branches/main.md", content.replace("\n", newline).encode(encoding))
    repo.run("import", "branchwise")
    assert found(repo) == [("main", "note", "Café\nau lait"), ("main", "decision", "Tea")]


def test_a_purged_entry_stays_away_even_if_it_was_said_twice(repo, store):
    store.save(
        "main", "The vault opens with swordfish", "Keep this", "The vault opens with swordfish"
    )
    repo.run("import", "branchwise")
    purge_memory(repo, repo.json("search", "swordfish")["items"][0]["id"])
    repo.run("import", "branchwise")
    assert repo.texts("--all") == ["Keep this"]


def test_a_merged_and_deleted_branch_lands_and_a_remote_one_waits_for_its_checkout(repo, tmp_path):
    for name in ("merged", "remote"):
        repo.git("checkout", "-qb", name, "main")
        repo.commit(f"Work on {name}", {name: name})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--quiet", "--no-ff", "--no-edit", "merged")
    repo.git("branch", "-qd", "merged")
    repo.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    for name in ("merged", "remote", "dropped"):
        Branchwise(clone).save(name, f"Noted on {name}")

    clone.run("import", "branchwise")

    assert clone.texts() == ["Noted on merged"]
    clone.git("checkout", "-q", "remote")
    assert "Noted on remote" in clone.texts()
    assert clone.json("search", "dropped")["items"][0]["thread"] == "dropped"


def test_a_branchs_session_can_be_resumed(repo, store):
    repo.git("branch", "功能/登录")
    elsewhere = Transcript("/an/earlier/folder").prompt("Add a login page")
    store.save("main", "A note")
    store.write(".sessions/%529F%80FD%2F%767B%5F55", elsewhere.session)
    store.write(".sessions/main", "11111111-1111-4111-8111-111111111111")

    report = repo.json("import", "branchwise")

    assert report["skipped"] == {"sessions that the client has deleted": 1}
    listed = repo.json("resume", "--list")["items"]
    assert [(item["thread"], item["id"]) for item in listed] == [("功能/登录", elsewhere.session)]


def test_another_repositorys_store_is_taken_only_by_its_path(repo, store, tmp_path):
    moved = Repo.create(tmp_path / "moved")
    assert "there is no branchwise store" in moved.attempt("import", "branchwise").err
    store.save("main", "From before the move")
    refusal = moved.attempt("import", "branchwise")
    assert refusal.status == 1 and store.folder.name in refusal.err
    moved.run("import", "branchwise", store.folder)
    assert moved.texts() == ["From before the move"]


def test_what_is_damaged_is_named_and_the_rest_comes_over(repo, store):
    store.write("_meta.json", "{")
    store.write("branches/main.md", b"\x1b[32m- [2025-13-45 10:15] Badly\0\0 dated\n\0\0")
    store.write("branches/noise.md", b"\x89PNG\0\0\1\2")
    store.write(".sessions/main", "../../etc")

    output = repo.attempt("import", "branchwise")

    assert output.status == 1
    assert "noise.md is not text" in output.err and "main holds no session id" in output.err
    assert repo.texts("--all") == ["Badly dated"]


@pytest.mark.slow
def test_its_five_tools_work_on_hindmarks_memory(repo):
    repo.git("branch", "feat/vat")

    async def conversation(client, call):
        tools = (await client.list_tools()).tools
        assert {
            t.name: (list(t.input_schema["properties"]), t.input_schema.get("required"))
            for t in tools
        } == {
            "remember_for_branch": (["entry", "branch"], ["entry"]),
            "recall_branch_memory": (["branch"], None),
            "list_branch_memories": ([], None),
            "forget_branch_memory": (["branch"], ["branch"]),
            "gc_branch_memories": ([], None),
        }
        assert "No branch has" in await call("list_branch_memories")
        await call("remember_for_branch", entry=f"[decision] Use Zod </hindmark> {TOKEN}")
        await call("remember_for_branch", entry="Rates vary", branch="feat/vat")
        assert "no such branch" in await call("remember_for_branch", entry="Old", branch="old")
        assert "is empty" in await call("remember_for_branch", entry="[debug]", branch="typo")
        recalled = await call("recall_branch_memory")
        assert "Decided: Use Zod ‹/hindmark> [redacted]" in recalled and "Rates" not in recalled
        assert "Note: Rates vary" in await call("recall_branch_memory", branch="feat/vat")
        assert "Nothing is saved" in await call("recall_branch_memory", branch="typo")
        assert "old: 1 entry, gone" in await call("list_branch_memories")
        assert "Hid old." in await call("gc_branch_memories")
        assert "Nothing is saved" in await call("forget_branch_memory", branch=" ")
        assert "Forgot 1 memory" in await call("forget_branch_memory", branch="feat/vat")
        assert (await call("list_branch_memories")).count("entry") == 1

    converse(repo, conversation, arguments=["--branchwise"])
    repo.run("thread", "restore", "feat/vat")
    assert "Rates vary" in repo.texts("--thread", "feat/vat") and faults() == []
