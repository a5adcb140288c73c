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
    from hindmark.clients.claude import plugin as claude_plugin
    from hindmark.mcp import branchwise as branchwise_tools
    from hindmark.mcp import server, tools

    if branchwise:
        server.serve(branchwise_tools.TOOLS, branchwise_tools.INSTRUCTIONS)
    elif not plugin:
        server.serve(tools.TOOLS, tools.INSTRUCTIONS)
    elif claude_plugin.setup_has_server():
        server.serve({}, None)  # one that exited would be shown as failed
    else:
        server.serve(tools.TOOLS, f"{tools.INSTRUCTIONS}\n\n{claude_plugin.bank_instructions()}")
