"""The rejections that a prompt, a plan or a command proposes anew. Usually none."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from hindmark import jsontext, shell
from hindmark.dead_ends import cues, proposals, sentence_match
from hindmark.dead_ends.proposals import Word
from hindmark.dead_ends.rejection import Idea
from hindmark.dead_ends.sentence_match import Proposal
from hindmark.jsontext import Json
from hindmark.store.journal import Journal

_LEAST_CANDIDATES, _MOST_CANDIDATES = 100, 200  # between them, one for each word that is said
_MENTIONS = 300  # weighed in all, which bounds the time for a long plan
_INSTALLING = frozenset("install i add get require".split())
_INSTALLERS = frozenset(
    """npm pnpm yarn bun deno pip pip3 pipx uv poetry pdm pipenv conda mamba python python3 cargo go
    gem bundle composer dotnet brew apt apt-get dnf yum apk helm flutter dart expo npx""".split()
)
_ONLY_SAYING = frozenset("echo printf hindmark gh".split())


def proposed_by(journals: list[Journal], step: Json) -> dict[str, Proposal]:
    """Return how a step proposes each rejection that it does, the likeliest first."""
    commands: list[list[str]] = []
    if step.get("action") == "command":
        commands = _commands(step["text"])
        sentences = [sentence for command in commands for sentence in _installed(command)]
    else:
        tasks = (task.get("text", "") for task in step.get("tasks", ()))
        sentences = proposals.read(step.get("text") or "\n".join(tasks), "action" in step)
    forms = {form for sentence in sentences for word in sentence for form in word.forms}
    forms.update(word.lstrip("-") for command in commands for word in command)
    found, possible = [], []
    for memory_id, idea in _candidates(journals, forms) if forms else ():
        if idea["literal"] and any(set(idea["literal"]) <= set(c) for c in commands):
            found.append((Proposal(1, " ".join(idea["literal"])), memory_id))
        else:
            possible.append((memory_id, idea))
    for memory_id, idea in possible:
        most = max(_MENTIONS // len(possible), 2)
        if proposal := sentence_match.strongest(idea, sentences, bool(commands), most):
            found.append((proposal, memory_id))
    found.sort(key=lambda pair: (pair[0].share, pair[1]), reverse=True)
    return {memory_id: proposal for proposal, memory_id in found}


def _candidates(journals: list[Journal], forms: set[str]) -> Iterator[tuple[str, Idea]]:
    wanted = jsontext.dumps([cues.WORD + form for form in forms])
    present = proposals.with_clipped(forms)
    for journal in journals:
        for memory_id, needs in journal.rows(
            "SELECT memory, needs FROM dead_ends JOIN (SELECT memory FROM cues"
            " WHERE cue IN (SELECT value FROM json_each(?))"
            " GROUP BY memory ORDER BY sum(weight) DESC LIMIT ?) USING (memory)",
            *(wanted, min(max(len(forms), _LEAST_CANDIDATES), _MOST_CANDIDATES)),
        ):
            if proposals.has_any(jsontext.loads(needs), present):
                ideas = journal.column("SELECT idea FROM dead_ends WHERE memory = ?", memory_id)
                yield from ((memory_id, jsontext.loads(idea)) for idea in ideas)


def _commands(line: str) -> list[list[str]]:
    doing = (command for command in shell.parse(line) if not shell.only_looks([command]))
    return [[c.program, *c.words[1:]] for c in doing if c.program not in _ONLY_SAYING]


def _installed(command: list[str]) -> Iterator[list[Word]]:
    """Yield each package that a command installs, as a sentence that adopts it."""
    verbs = [place for place, word in enumerate(command[:5]) if word in _INSTALLING]
    if command[0] not in _INSTALLERS or not verbs or "run" in command[: verbs[0]]:
        return
    given = command[verbs[0] :]
    for before, package in itertools.pairwise(given):
        if not package.startswith(("-", ".", "/")) and before not in ("-r", "-c", "-e", "--filter"):
            for mark in "@=<>~[":
                package = package[:1] + package[1:].partition(mark)[0]
            found = proposals.words_of(" ".join(package.split("/")[-2:]))
            for word in found:
                word.is_adopted = True
            yield found
