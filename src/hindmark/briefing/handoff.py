"""The three lines that another clone handed off, in a briefing."""

from __future__ import annotations

from hindmark import clock, text
from hindmark.briefing.situation import FADES_AFTER
from hindmark.briefing.three_lines import Line, ThreeLines
from hindmark.memory import handoffs
from hindmark.memory.states import State
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_LABELS = ("Phase", "In progress", "Next")
_ASIDE_ROOM = 500


def overrule(
    workspace: Workspace, thread: Thread, lines: ThreeLines, lead: State | None
) -> list[str]:
    """Put it in place of older lines. A teammate's work on the trunk is only given as an aside."""
    event = handoffs.latest_pulled(workspace.journal, thread)
    if event is None:
        return []
    moment, is_own = clock.parse(event["time"]) or 0, event["author"] == workspace.author
    has_faded = thread.is_trunk and clock.now() - moment > FADES_AFTER
    by_label = {label: words for label, words in event["data"]["lines"] if label in _LABELS}
    if has_faded or not by_label:
        return []
    name = "" if is_own else f" by {text.clip(event['author'].partition(' <')[0], 40)}"
    origin = f"handed off{name} {clock.ago(moment)}"
    if thread.is_trunk and not is_own:
        parts = [f"{label.lower()}: {words}" for label, words in by_label.items()]
        return [Line("A teammate's work", parts, origin).render(_ASIDE_ROOM)]
    if max([lead["time"] if lead else 0, *(memory.time for memory in lines.shown)]) <= moment:
        lines.lines = [
            Line(label, [by_label.get(label, "unknown")], origin if label == _LABELS[1] else "")
            for label in _LABELS
        ]
        lines.shown = [
            memory for memory in lines.shown if memory.text in " ".join(by_label.values())
        ]
    return []
