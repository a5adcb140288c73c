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
    from hindmark.mcp import server

    if branchwise:
        from hindmark.mcp import branchwise as theirs

        server.serve(theirs.TOOLS, theirs.INSTRUCTIONS)
    else:
        server.serve_own(plugin)
