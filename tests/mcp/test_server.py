"""The real server process, through the official SDK's client."""

import json
import os
import shutil
import subprocess

import anyio
import mcp_types as types
import pytest
from mcp.client.client import Client
from mcp.client.stdio import StdioServerParameters
from mcp.shared.exceptions import MCPError

from hindmark.actions import remember, search
from hindmark.mcp import code
from hindmark.mcp.tools import TOOLS
from hindmark.memory import memories
from hindmark.setup.install import HARMLESS_TOOLS
from tests.support.world import HINDMARK, Repo, faults

pytestmark = pytest.mark.slow


def converse(repo, conversation, environment=None, arguments=(), **options):
    async def run():
        server = StdioServerParameters(
            command=HINDMARK,
            args=["mcp", *arguments],
            cwd=repo.path,
            env=os.environ | (environment or {}),
        )
        async with Client(server, read_timeout_seconds=60, **options) as client:

            async def call(name, /, meta=None, **arguments):
                result = await client.call_tool(name, arguments, meta=meta)
                return ("error: " if result.is_error else "") + result.content[0].text

            return await conversation(client, call)

    return anyio.run(run)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_tools_fit_their_budget_and_come_with_instructions(repo, mode):
    async def conversation(client, call):
        assert "Remembered" in await call("remember", text="Round half to even")
        return (await client.list_tools()).tools, client.instructions

    tools, instructions = converse(repo, conversation, mode=mode)
    schemas = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
    assert len(tools) <= 8 and len(schemas) <= 6_000
    assert set(HARMLESS_TOOLS) <= {tool.name for tool in tools}
    assert "without being asked" in instructions and len(instructions) <= 4_096


def test_the_annotations_are_true(repo):
    repo.commit("Add tax", {"tax.py": "RATE = 20\n"})
    repo.remember("Rates are in percent", "--about", "tax.py")
    samples = {"code": {"action": "why", "path": "tax.py"}, "recall": {"query": "rates"}}

    def stored():
        return repo.run("export", "--format", "jsonl").splitlines()[1:]

    async def conversation(client, call):
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        before = stored()
        for name in (name for name in hints if hints[name].read_only_hint):
            assert "error" not in await call(name, **samples.get(name, {}))
        assert stored() == before
        return hints

    hints = converse(repo, conversation)
    assert {hint.open_world_hint for hint in hints.values()} == {False}
    changing = {name: h.destructive_hint for name, h in hints.items() if not h.read_only_hint}
    assert changing == {"remember": True, "update": True, "threads": True}


def test_the_schemas_offer_all_that_the_core_accepts():
    offered = {
        (name, key): schema["enum"]
        for name, tool in TOOLS.items()
        for key, schema in tool.properties.items()
        if "enum" in schema
    }
    assert offered["remember", "scope"] == list(memories.SCOPES)
    assert offered["recall", "kind"] == list(search.KINDS)
    assert offered["update", "action"] == [*remember.UPDATES, "edit"]
    assert offered["code", "action"] == list(code.ACTIONS)


def test_the_core_is_not_loaded_before_a_tool_is_called(repo):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([HINDMARK, "mcp"], input=b"", env=environment, capture_output=True)
    loaded = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert "hindmark.mcp.server" in loaded
    assert not loaded & {
        "cyclopts",
        "jsonschema",
        "hindmark.mcp.answers",
        "hindmark.actions.search",
    }


def test_an_agent_explores_on_a_side_thread_and_reads_a_commit(repo):
    async def conversation(_, call):
        await call("threads", action="new", name="redis", purpose="Cache prices in Redis")
        await call("remember", text="Keys expire after an hour", kind="decision")
        assert "redis (current): open, a side thread of main" in await call("threads")
        assert "now on main" in await call("threads", action="switch")
        assert "Rejected redis" in await call("threads", action="reject", name="redis", why="slow")
        await call("threads", action="new", name="memo")
        await call("remember", text="Memoise the query", kind="decision")
        assert "landed in main" in await call("threads", action="merge")
        assert "text: Start" in await call("recall", id="HEAD")

    converse(repo, conversation)
    assert repo.texts() == ["Memoise the query", "Cache prices in Redis (tried on redis)"]


def test_each_tool_does_its_job_on_the_branch_of_the_moment(repo):
    async def conversation(_, call):
        await call("remember", text="On the trunk")
        repo.git("checkout", "-qb", "feat/tax")
        said = await call("remember", text="Add a rounding test", kind="todo", why=None)
        todo = said.split()[2]
        assert "Already" in await call("remember", text="add a rounding test", kind="todo")
        listed = await call("recall")
        assert "Add a rounding test" in listed and "On the trunk" in listed
        assert "On the trunk" in await call("recall", kind="memory")
        assert await call("recall", kind="bank") == "Nothing matches."
        assert "origin: agent" in await call("recall", id=todo)
        assert "Add a rounding test" in await call("brief")
        assert "feat/tax (current): open, 1 memory" in await call("threads")
        assert await call("update", id=todo, action="done") == f"{todo}: done"
        assert await call("recall", kind="todo") == "No memories match."
        assert "[done, on feat/tax]" in await call("recall", all=True)
        for number in range(40):
            repo.run("trace", "NOTE", f"Step {number}: " + "word " * 100)
        assert await call("brief", depth=3) != await call("brief", depth=3, page=2)

    converse(repo, conversation)
    assert repo.texts("--thread", "main") == ["On the trunk"]


def test_a_bad_call_gets_a_clear_error_and_the_server_carries_on(repo):
    calls = [
        ("remember", {}, "'text' is a required property"),
        ("remember", {"text": "x" * 100_001}, "the limit is 100,000"),
        ("remember", {"text": "a", "kind": "idea"}, "kind: 'idea' is not one of"),
        ("update", {"id": "m-0", "action": "done"}, "no memory has the id"),
        ("brief", {"thread": "nowhere"}, "there is no thread"),
    ]

    async def conversation(_, call):
        for name, arguments, message in calls:
            said = await call(name, **arguments)
            assert said.startswith("error: ") and message in said
        with pytest.raises(MCPError, match="there is no tool 'dream'") as unknown:
            await call("dream")
        assert unknown.value.code == -32602
        await call("remember", text="Before the damage")
        (repo.store / "journal.db").write_bytes(b"rubbish" * 1000)
        return await call("recall")

    assert "Before the damage" in converse(repo, conversation)


def test_roots_are_asked_for_on_each_call(repo, tmp_path):
    roots = [repo.worktree("side").path, Repo.create(tmp_path / "my café").path]

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=roots.pop(0).as_uri())])

    async def conversation(_, call):
        await call("remember", text="In the worktree")
        await call("remember", text="In the other project")

    converse(repo, conversation, mode="legacy", list_roots_callback=list_roots)
    assert (repo.texts(), repo.texts("--thread", "side")) == ([], ["In the worktree"])
    assert Repo(tmp_path / "my café").texts() == ["In the other project"]


def test_the_hook_before_a_call_tells_the_server_whose_it_is(repo):
    session = repo.session()
    session.cwd = repo.worktree("side").path
    session.send("PreToolUse", tool_name="mcp__hindmark__remember", tool_use_id="toolu_1")

    async def conversation(_, call):
        await call("remember", {"claudecode/toolUseId": "toolu_1"}, text="Round half to even")

    converse(repo, conversation, {"CLAUDE_CODE_SESSION_ID": "stale"})
    (item,) = repo.json("list", "--all")["items"]
    assert (item["session"], item["thread"]) == (session.id, "side")


def test_text_is_utf8_in_any_locale(tmp_path):
    repo = Repo.create(tmp_path / "café 表")

    async def conversation(_, call):
        await call("remember", text="Đổi cache 表")
        return await call("recall")

    locale = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0"}
    assert "Đổi cache 表" in converse(repo, conversation, locale)
    assert (repo.texts(), faults()) == (["Đổi cache 表"], [])


def test_calls_made_at_once_are_all_stored(repo):
    async def conversation(_, call):
        async with anyio.create_task_group() as group:
            for number in range(10):
                group.start_soon(lambda n=number: call("remember", text=f"Note {n}"))

    converse(repo, conversation)
    assert len(repo.texts()) == 10


def test_the_server_ends_when_its_client_has_gone(repo):
    done = subprocess.run(
        [HINDMARK, "mcp"], cwd=repo.path, input=b"{\n\xff\n", capture_output=True, timeout=60
    )
    assert done.returncode == 0 and not repo.store.exists()


def test_remember_says_what_an_unclosed_private_tag_cut(repo):
    async def conversation(_, call):
        return await call("remember", text="Use <Private> there")

    assert "5 characters after it were cut" in converse(repo, conversation)


@pytest.mark.parametrize("is_named", [True, False])
def test_a_memory_reaches_the_project_when_the_servers_worktree_is_gone(repo, is_named):
    worktree = repo.worktree("fix")

    async def conversation(_, call):
        repo.git("worktree", "remove", str(worktree.path))
        said = await call("remember", text="Prices are in cents", kind="lesson")
        kept = repo.texts()
        shutil.rmtree(repo.path)
        return said, kept, await call("remember", text="Taxes are in percent")

    named = {"CLAUDE_PROJECT_DIR": str(worktree.path)} if is_named else {}
    said, kept, refused = converse(worktree, conversation, named)
    assert "Remembered" in said and kept == ["Prices are in cents"]
    assert refused.startswith("error: ")


def test_an_agent_proposes_a_rule_and_cannot_lift_one_unasked(repo):
    name = repo.json("rule", "add", "Use pnpm", "--command", "npm *")["id"]

    async def conversation(_, call):
        return [
            await call("remember", text="Leave gen alone", kind="lesson", rule={"edit": "gen/**"}),
            await call("remember", text="Run nothing", rule={"command": "*"}),
            await call("update", id=name, action="forget"),
        ]

    proposed, unfit, lifting = converse(repo, conversation)
    assert "waits until the user" in proposed and "matches everything" in unfit
    assert "ask the user" in lifting
    assert [one["rule"]["state"] for one in repo.json("rule", "list")["items"]] == [
        "proposed",
        "on",
    ]
