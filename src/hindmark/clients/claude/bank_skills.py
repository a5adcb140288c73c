"""The skills that make "initialise memory bank" and "update memory bank" work in a session."""

from __future__ import annotations

import os

from hindmark import files


def beside(main_skill: str) -> dict[str, bytes]:
    """Return the path and text of each of the bank's skills, next to Hindmark's main skill."""
    folder, name = os.path.split(main_skill)
    here = os.path.dirname(__file__)
    return {
        os.path.join(f"{folder}-{skill}", name): files.read(os.path.join(here, f"{skill}.md"))
        or b""
        for skill in ("bank-init", "bank-update")
    }
