"""The mcp command, apart from the server so that help need not load the SDK."""


def mcp() -> None:
    """Serve the MCP tools on standard input and output."""
    from hindmark.mcp import server

    server.serve()
