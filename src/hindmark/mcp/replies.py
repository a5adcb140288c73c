"""The MCP tools' results as lines, framed and cut into pages."""

from __future__ import annotations

from hindmark import clock, ids, text
from hindmark.actions import threads
from hindmark.code.anchor import Anchor
from hindmark.context import budget
from hindmark.hints import lines as hint_lines
from hindmark.jsontext import Json
from hindmark.memory import kinds
from hindmark.memory.threads import NO_GIT, marked
from hindmark.search.excerpts import Excerpt

_PAGE_LINES = 30


def framed(lines: list[str], advice: str = "") -> str:
    """Frame lines as a result. What does not fit is counted, and `advice` says where to find it."""
    message = budget.Message(budget.PAGE)
    for shown, line in enumerate(lines):
        if not message.add(
            budget.fit(budget.inert(line), budget.PAGE // 2), reserve=40 + len(advice)
        ):
            message.add(f"{text.count(len(lines) - shown, 'more line')} left out{advice}")
            break
    return message.framed()


def paged(lines: list[str], page: int) -> str:
    pages: list[list[str]] = [[]]
    room = budget.PAGE - 200
    for line in lines:
        if pages[-1] and (text.units(line) >= room or len(pages[-1]) >= _PAGE_LINES):
            pages.append([])
            room = budget.PAGE - 200
        pages[-1].append(line)
        room -= text.units(line) + 1
    shown = pages[page - 1] if page <= len(pages) else []
    return framed([*shown, f"Page {page} of {len(pages)}"] if len(pages) > 1 or page > 1 else shown)


def hit_line(item: Json) -> str:
    thread = marked(item["thread"], item["thread_state"])
    places = (
        f"on {thread}" if thread not in ("", NO_GIT) else "",
        item["elsewhere"] and f"in the project {item['project']}",
    )
    where, moment = " ".join(filter(None, places)), clock.parse(item["time"]) or 0
    if item["kind"] == "session":
        excerpt = Excerpt(item["excerpt"], item["turn"], item["turn_count"], item["reply"])
        learned = list(map(hint_lines.learned_phrase, item["learned"]))
        line = hint_lines.session_line(item["id"], moment, where, item, excerpt, learned, 160)
        return budget.inert(line)
    marks = [
        ids.short(item["id"]),
        clock.ago(moment),
        where,
        f"by {item.get('author') or item['origin']}",
    ]
    marks += ["unconfirmed"] * item["suggested"] + ["done"] * bool(item.get("done"))
    marks += [f"may be stale: {item['stale']}"] if item.get("stale") else []
    wording = text.with_reason(item["text"], item["why"])
    wording = wording if len(wording) <= 500 and not item.get("path") else item["excerpt"]
    return f"{kinds.get(item['kind']).label}: {wording} ({', '.join(filter(None, marks))})"


def thread_line(item: Json) -> str:
    return (
        f"{item['name']}{' (current)' if item['current'] else ''}: {threads.describe(item)},"
        f" {text.count(item['memories'], 'memory', 'memories')},"
        f" last active {clock.ago(clock.parse(item['time']) or 0)}"
    )


def details(item: Json) -> list[str]:
    lines = []
    for name, value in item.items():
        if name == "turns":
            for turn in value:
                between = [f"{entry['role']}: {entry['text']}" for entry in turn.get("between", [])]
                between += [f"reasoning: {step}" for step in turn.get("reasoning", [])]
                number = f"turn {turn['number']}, " if "number" in turn else ""
                lines += [
                    f"{number}prompt: {turn['prompt']}",
                    *between,
                    f"answer: {turn['answer']}",
                ]
        elif name in ("sessions", "memories"):
            lines += [line for inner in value for line in details(inner)]
        elif name == "notes":
            lines += [f"{part}: {text.some(found, 30)}" for part, found in value.items() if found]
        elif name in ("evidence", "context"):
            lines += [f"{one['speaker']} said: {one.get('quote') or one['text']}" for one in value]
        elif name == "rule" and value:
            lines.append(f"rule ({value['state']}): {value['check']['action']} {value['covers']}")
        elif name == "learned":
            continue
        elif name == "anchors":
            lines += [f"anchor: {Anchor.parse(a).label} ({a['state']})" for a in value]
        elif value:
            lines.append(f"{name}: {', '.join(value) if isinstance(value, list) else value}")
    width = budget.PAGE // 4  # a long text runs on over several lines, and so over pages
    return [line[start : start + width] for line in lines for start in range(0, len(line), width)]
