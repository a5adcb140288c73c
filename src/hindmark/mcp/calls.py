"""Answering one call of a tool: its arguments, its caller, and any error."""

from __future__ import annotations

import os
import warnings
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import anyio
import jsonschema
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from hindmark import text
from hindmark.actions import callers
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.mcp.tools import Tool
from hindmark.redaction import redact
from hindmark.store import faults
from hindmark.store.project import Project
from hindmark.upkeep import opening

Context = ServerRequestContext[Any]
_ROOTS_SECONDS = 3


async def answer(
    tool: Tool, started_in: Project | None, context: Context, call: types.CallToolRequestParams
) -> types.CallToolResult:
    try:
        given = _checked(tool, call.arguments or {})
        caller = await _caller(context, started_in)
        said = await anyio.to_thread.run_sync(
            opening.with_workspace, caller, lambda workspace: tool.run(workspace, given)
        )
        return types.CallToolResult(content=[types.TextContent(text=said)])
    except HindmarkError as error:
        problem = "; ".join(filter(None, (error.message, error.hint)))
    except Exception as error:  # every call gets an answer, and `doctor` gets the cause
        faults.log(f"the {call.name} tool", error)
        problem = f"{faults.describe(error)}; `hindmark doctor` may say more"
    return types.CallToolResult(content=[types.TextContent(text=problem)], is_error=True)


def _checked(tool: Tool, arguments: Json) -> Json:
    given = {key: value for key, value in arguments.items() if value is not None}
    try:
        jsonschema.validate(given, tool.schema)
    except jsonschema.ValidationError as error:
        where = ".".join(map(str, error.absolute_path)) or "arguments"
        raise HindmarkError(f"{where}: {text.clip(redact.redact(error.message), 300)}") from None
    return {key: int(value) if isinstance(value, float) else value for key, value in given.items()}


async def _caller(context: Context, started_in: Project | None) -> opening.Caller:
    hooked = await anyio.to_thread.run_sync(
        callers.of_hooked_call, dict(context.params or {}), started_in
    )
    return hooked or callers.of_unhooked_call(await _root(context), started_in)


async def _root(context: Context) -> str | None:
    """Asked on each call, since a client that enters a worktree sends no notice of it."""
    capabilities = context.session.client_capabilities
    if not (capabilities and capabilities.roots):
        return None
    with anyio.move_on_after(_ROOTS_SECONDS), warnings.catch_warnings(action="ignore"):
        try:
            roots = (await context.session.list_roots()).roots
        except MCPError:  # the newest protocol lets a server ask nothing
            return None
        folders = [url2pathname(urlparse(str(root.uri)).path) for root in roots]
        return next(filter(os.path.isdir, folders), None)
    return None
