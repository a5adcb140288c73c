"""What every source of hints is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from hindmark import clock
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.search import prompts
from hindmark.search.queries import Query
from hindmark.store.index import Index

# Readers never wait for a writer, so this is only ever spent on a write.
INDEX_TIMEOUT = 0.02


@dataclass(eq=False)
class Hint:
    """One line that a session could be told."""

    item: str  # names what it says, so that it is said once
    line: str
    reason: str  # for `hindmark explain`
    brief: str = ""  # a shorter line, for when room is short
    subject: str = ""  # the memory, session or skill; a reply has one hint about each
    also: tuple[str, ...] = ()  # other items that the session knows once it has heard this


@dataclass
class Occasion:
    """A prompt or a finished tool call, at which a session may be given hints."""

    workspace: Workspace
    step: Json  # redacted, since what is matched is logged
    launch_folder: str
    known: set[str] = field(default_factory=set)  # the items that the session has been told
    said: str = ""  # what this same reply holds already
    agent: str | None = None
    left_out: int = 0  # matches that a source has counted but not given
    is_behind: bool = False  # a source lacked something that catch-up prepares

    @property
    def is_prompt(self) -> bool:
        return self.step.get("step") == "PROMPT"

    @property
    def prompt(self) -> str:
        return str(self.step["text"])

    @cached_property
    def query(self) -> Query:
        return prompts.read(self.prompt, clock.now())

    @cached_property
    def index(self) -> Index:
        return Index(INDEX_TIMEOUT)

    def item(self, name: str) -> str:
        """Return an item's name for this hearer. A subagent has not heard what its parent has."""
        return f"{self.agent}:{name}" if self.agent else name

    def close(self) -> None:
        """Close the index, if a source has opened it."""
        if index := vars(self).pop("index", None):
            index.close()
