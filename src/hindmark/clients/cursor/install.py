"""What set-up adds to Cursor: the MCP server."""

from __future__ import annotations

import os

from hindmark.clients import any_client
from hindmark.clients.edits import Edits, Installed, Programs, Target
from hindmark.clients.json_file import JsonFile
from hindmark.clients.payloads import SERVER
from hindmark.jsontext import as_object

TITLE = "Cursor"


def is_present() -> bool:
    return os.path.isdir(os.path.expanduser(os.path.join("~", ".cursor")))


def target(scope: str, root: str, main_folder: str) -> Target | None:
    if scope == "local":
        return None
    folder = os.path.expanduser("~") if scope == "user" else root
    return Target("cursor", "", os.path.join(folder, ".cursor", "mcp.json"), ("mcpServers",), "")


def add(edits: Edits, where: Target, programs: Programs) -> None:
    with edits.json(where.servers, "the MCP server", allows_comments=True) as servers:
        path = (*where.servers_key, SERVER)
        # It may start a server outside the project, but fills this in.
        variables = {any_client.FOLDER: "${workspaceFolder}"} | as_object(servers.get(*path, "env"))
        servers.merge(path, any_client.entry(programs.server) | {"env": variables})


def remove(edits: Edits, where: Target) -> None:
    with edits.json(where.servers, "the MCP server", allows_comments=True) as servers:
        servers.remove((*where.servers_key, SERVER))


def installed(where: Target) -> Installed:
    servers = JsonFile(where.servers, {}, allows_comments=True)
    return Installed(server=as_object(servers.get(*where.servers_key, SERVER)))
