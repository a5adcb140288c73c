"""Where the `hindmark` executable starts: `hindmark claude` goes round the argument parser."""

from __future__ import annotations

import sys

from hindmark.errors import HindmarkError

# As a shell would exit for the command that the wrapper stands in for.
_CANNOT_RUN, _INTERRUPTED = 127, 130


def main() -> None:
    if sys.argv[1:2] != ["claude"]:
        from hindmark.cli import main as commands

        commands.main()
        return
    from hindmark.cli import wrapper

    try:
        wrapper.claude(*sys.argv[2:])
    except HindmarkError as error:
        hint = f"\nhint: {error.hint}" if error.hint else ""
        print(f"error: {error.message}{hint}", file=sys.stderr)
        sys.exit(_CANNOT_RUN)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
