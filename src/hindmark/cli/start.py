"""Where the `hindmark` executable starts. `claude`, `mcp` and the status line take a short cut."""

from __future__ import annotations

import gc
import os
import sys

from hindmark import utf8
from hindmark.errors import HindmarkError

# For these, tearing the interpreter down would be a noticeable part of the time.
_QUICK = ("list", "search", "remember", "brief", "show")
# As a shell would exit for the command that the wrapper stands in for.
_CANNOT_RUN, _INTERRUPTED = 127, 130


def main() -> None:
    gc.set_threshold(100_000)  # a command is mostly imports, which leave no garbage
    if sys.argv[1:2] == ["claude"]:
        _wrap()
        return
    utf8.ensure()
    if sys.argv[1:] == ["status", "--line"]:
        from hindmark.cli import status_line

        status_line.show()
        return
    if sys.argv[1:2] == ["mcp"] and not sys.stdin.isatty():
        from hindmark.hook import server

        server.start()  # first, so that it stays small and is ready before the MCP SDK has loaded
    if sys.argv[1:] in (["mcp"], ["mcp", "--plugin"]):
        _serve()
        return
    from hindmark.cli import main as commands

    status = commands.run(sys.argv[1:])
    if status == 0 and "".join(sys.argv[1:2]) in _QUICK:
        sys.stderr.flush()  # `run` has flushed the result, and closed every store
        os._exit(0)
    sys.exit(status)


def _serve() -> None:
    """Run the MCP server without loading the parser, or anything else that only an error needs."""
    try:
        from hindmark.mcp import server

        server.serve_own(for_plugin="--plugin" in sys.argv)
    except (Exception, KeyboardInterrupt) as error:
        from hindmark.cli import main as commands

        sys.exit(commands.report(error, sys.argv[1:]))


def _wrap() -> None:
    from hindmark.cli import wrapper

    try:
        wrapper.claude(*sys.argv[2:])
    except HindmarkError as error:
        from hindmark.cli import output

        output.complain(error.message, error.hint)
        sys.exit(_CANNOT_RUN)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
