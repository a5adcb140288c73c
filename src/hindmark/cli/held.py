"""The part of `review` that is about what a pull held back."""

from __future__ import annotations

from functools import partial

from hindmark import ids, text
from hindmark.actions import callers
from hindmark.cli import output
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.sharing import held
from hindmark.upkeep import opening

_VERDICTS = {"accept": (held.accept, "Accepted"), "drop": (held.drop, "Dropped")}


def judge(verdict: str, prefix: str) -> None:
    action, done = _VERDICTS[verdict]
    caller = callers.of_command()
    if verdict == "accept" and caller.origin == "agent":
        raise HindmarkError(
            "this was held back from agents, so an agent cannot accept it",
            "run `hindmark review` in a terminal of your own",
        )
    item = opening.with_workspace(caller, partial(action, prefix=prefix))
    output.say(f"{done} {ids.short(item['id'])}")


def go_through(items: list[Json]) -> None:
    can_ask = output.can_ask(yes=False)
    for item in items:
        origin = f"from {item['author']}, {output.age(item['time'])}"
        output.say(text.one_line(f"held {item['kind']} {ids.short(item['id'])}, {origin}"), "bold")
        # Without a terminal the reader may be an agent, which is who the text was kept from.
        wording = text.one_line(item["text"]) if can_ask else "(shown in a terminal)"
        output.prose(f"  {wording}", hang=0)
        output.prose(f"  Held because {item['reason']}", "yellow")
        while can_ask:
            answer = output.ask("[a]ccept, [d]rop, [s]kip?").lower() or "skip"
            if chosen := [c for c in (*_VERDICTS, "skip") if c.startswith(answer)]:
                if chosen[0] != "skip":
                    judge(chosen[0], item["id"])
                break
    if items and not can_ask:
        output.note(
            "Judge what is held in a terminal, or with `review --accept ID` or `--drop ID`."
        )
