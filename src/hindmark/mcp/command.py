"""The mcp command, apart from the server so that help need not load the SDK."""

from typing import Annotated

from cyclopts import Parameter


def mcp(
    *, branchwise: bool = False, plugin: Annotated[bool, Parameter(show=False)] = False
) -> None:
    """Serve the MCP tools on standard input and output.

    Parameters
    ----------
    branchwise
        Offer branchwise's five tools instead, for the prompts and skills that name them.
    """
    from hindmark.clients.adapters import plugin as client_plugin
    from hindmark.mcp import server

    if branchwise:
        from hindmark.mcp import branchwise as theirs

        server.serve(theirs.TOOLS, theirs.INSTRUCTIONS)
    elif plugin and client_plugin.setup_has_server():
        server.serve({}, None)  # one that exited would be shown as failed
    else:
        from hindmark.mcp import tools

        more = f"\n\n{client_plugin.bank_instructions()}" if plugin else ""
        server.serve(tools.TOOLS, tools.INSTRUCTIONS + more)
