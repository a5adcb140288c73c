"""Running the tests guard's command, and keeping both ends of what it prints."""

from __future__ import annotations

from hindmark import processes

_KEPT_BYTES = 500_000  # at each end of the output


class Run:
    """How a command ended. `status` is None if the time ran out."""

    def __init__(self, status: int | None, output: str) -> None:
        self.status = status
        self.output = output


def run(command: str, folder: str, environment: dict[str, str], seconds: float) -> Run:
    """Run a command in the shell. Nothing that it starts outlives it, or this process."""
    kept = bytearray()
    with processes.Child(
        command, seconds, environment=environment, folder=folder, merges_errors=True
    ) as child:
        try:
            for chunk in child.chunks():
                kept += chunk
                del kept[_KEPT_BYTES:-_KEPT_BYTES]
        except processes.TimeLimit:
            return Run(None, kept.decode(errors="replace"))
    return Run(child.status, kept.decode(errors="replace"))
