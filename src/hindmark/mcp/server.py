"""The MCP server, on standard input and output."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from typing import Any

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from hindmark import text
from hindmark.actions import folders
from hindmark.clients.adapters import plugin
from hindmark.mcp.tools import INSTRUCTIONS, TOOLS, Tool
from hindmark.store.project import Project

Tools = Mapping[str, Tool]

Context = ServerRequestContext[Any]


def describe_tools(tools: Tools) -> list[types.Tool]:
    return [
        types.Tool(
            name=name,
            description=tool.description,
            input_schema=tool.schema,
            annotations=_annotations(tool),
        )
        for name, tool in tools.items()
    ]


def _annotations(tool: Tool) -> types.ToolAnnotations:
    """Return what a client may rely on when it decides whether to ask. No tool reaches the network."""
    if tool.is_read_only:
        return types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    return types.ToolAnnotations(
        read_only_hint=False, destructive_hint=not tool.only_adds, open_world_hint=False
    )


async def _list_tools(tools: Tools, _: Context, __: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=describe_tools(tools))


async def _call_tool(
    tools: Tools, started_in: Project | None, context: Context, call: types.CallToolRequestParams
) -> types.CallToolResult:
    if call.name not in tools:
        problem = f"there is no tool {text.clip(call.name, 80)!r}; use one of: {', '.join(tools)}"
        raise MCPError(types.INVALID_PARAMS, problem)
    try:
        from hindmark.mcp import calls  # many sessions call no tool, and so never load the core
    except ImportError as error:
        cure = "if Hindmark has been upgraded, the user has to reconnect this server"
        raise MCPError(types.INTERNAL_ERROR, f"{error}; {cure}") from None
    return await calls.answer(tools[call.name], started_in, context, call)


async def _serve(tools: Tools, instructions: str | None) -> None:
    server: Server[Any] = Server(
        "hindmark",
        version=version("hindmark"),
        instructions=instructions,
        on_list_tools=partial(_list_tools, tools),
        on_call_tool=partial(_call_tool, tools, folders.server_project()),
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def serve(tools: Tools, instructions: str | None) -> None:
    """Serve the tools until the client goes away, which it may do at any moment."""
    try:
        anyio.run(_serve, tools, instructions)
    except* (ConnectionError, anyio.BrokenResourceError, anyio.ClosedResourceError):
        raise BrokenPipeError from None


def serve_own(for_plugin: bool) -> None:
    """Serve Hindmark's own tools. The plugin's server gives way to the one that set-up added."""
    if for_plugin and plugin.setup_has_server():
        serve({}, None)  # one that exited would be shown as failed
    else:
        serve(TOOLS, INSTRUCTIONS + (f"\n\n{plugin.bank_instructions()}" if for_plugin else ""))
