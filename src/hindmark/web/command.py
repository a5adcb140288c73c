"""The ui command, apart from the server so that help need not load it."""

from __future__ import annotations

from typing import Annotated

from cyclopts import Parameter, validators

Port = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535), show_default=False)]


def ui(*, no_open: bool = False, port: Port = 0, demo: bool = False) -> None:
    """Open a page to see and correct what the agent believes.

    Parameters
    ----------
    no_open
        Only print its address.
    port
        Serve on this port of 127.0.0.1, instead of any free one.
    demo
        Show an invented project, in a scratch folder that is deleted afterwards.
    """
    from hindmark.web import server

    server.serve(port, opens=not no_open, is_demo=demo)
