"""What every source of hints is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from hindmark import clock
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.search import memory_index, prompts
from hindmark.search.queries import Query
from hindmark.store.index import IN_A_HOOK, Index

_MEMORIES_ON_THE_SPOT = 50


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
    subjects: set[str] = field(default_factory=set)  # of the hints that earlier sources found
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
        return Index(IN_A_HOOK)

    def index_new_memories(self) -> None:
        """Index a few new memories, and leave any more to catch-up."""
        for place in self.workspace.with_user():
            try:
                is_whole = memory_index.refresh(self.index, place, _MEMORIES_ON_THE_SPOT)
            except TimeoutError:  # catch-up is writing, and what is there already will do
                is_whole = False
            self.is_behind |= not is_whole

    def item(self, name: str) -> str:
        """Return an item's name for this hearer. A subagent has not heard what its parent has."""
        return f"{self.agent}:{name}" if self.agent else name

    def close(self) -> None:
        """Close the index, if a source has opened it."""
        if index := vars(self).pop("index", None):
            index.close()
