"""The rejections that a prompt, a plan or a command proposes anew. Usually none."""

from __future__ import annotations

from hindmark import jsontext, words
from hindmark.recall import cues, proposals
from hindmark.recall.proposals import Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hindmark.jsontext import Json
    from hindmark.recall.ideas import Concept, Idea, Phrase
    from hindmark.store.journal import Journal

_ENOUGH = 0.7  # of an idea's weight
_RIVAL = 0.25  # off that, for each place in which the proposal says something else
_CANDIDATES = 200
_NEARBY = 2  # sentences, in which a proposal's setting may be given
_ALIKE = {"into": "in", "inside": "in", "within": "in", "onto": "on", "using": "with", "via": "with"}
_PACKAGING = frozenset("library package crate gem framework lib sdk js rs py instead again".split())
_INSTALLING = frozenset("install i add get require".split())
_INSTALLERS = frozenset(
    """npm pnpm yarn bun deno pip pip3 pipx uv poetry pdm pipenv conda mamba python python3 cargo go
    gem bundle composer dotnet brew apt apt-get dnf yum apk helm flutter dart expo npx""".split()
)
_ONLY_SAYING = frozenset("echo printf hindmark gh".split())


def proposed_by(journals: list[Journal], step: Json) -> dict[str, str]:
    """By memory, the words that propose it. The likeliest first."""
    commands: list[list[str]] = []
    if step.get("action") == "command":
        commands = _commands(step["text"])
        sentences = [sentence for command in commands for sentence in _installed(command)]
    else:
        tasks = (task.get("text", "") for task in step.get("tasks", ()))
        sentences = proposals.read(step.get("text") or "\n".join(tasks), "action" in step)
    forms = {form for sentence in sentences for word in sentence for form in word.forms}
    forms.update(word.lstrip("-") for command in commands for word in command)
    found = []
    for memory_id, idea in _candidates(journals, forms) if forms else ():
        if idea["literal"] and any(set(idea["literal"]) <= set(c) for c in commands):
            found.append((1.0, memory_id, " ".join(idea["literal"])))
        elif idea["phrases"]:
            judged = (_judge(idea, sentences, n, bool(commands)) for n in range(len(sentences)))
            score, shared = max(judged, default=(0, ""))
            found += [(score, memory_id, shared)] if score >= _ENOUGH else []
    return {memory_id: shared for _, memory_id, shared in sorted(found, reverse=True)}


def _candidates(journals: list[Journal], forms: set[str]) -> Iterator[tuple[str, Idea]]:
    wanted = jsontext.dumps([cues.WORD + form for form in forms])
    for journal in journals:
        for memory_id, idea in journal.rows(
            "SELECT memory, idea FROM dead_ends JOIN (SELECT memory FROM cues"
            " WHERE cue IN (SELECT value FROM json_each(?))"
            " GROUP BY memory ORDER BY sum(weight) DESC LIMIT ?) USING (memory)",
            *(wanted, _CANDIDATES),
        ):
            yield memory_id, jsontext.loads(idea)


def _commands(line: str) -> list[list[str]]:
    from hindmark.capture import shell

    doing = (command for command in shell.parse(line) if not shell.only_looks([command]))
    return [[c.program, *c.words[1:]] for c in doing if c.program not in _ONLY_SAYING]


def _installed(command: list[str]) -> Iterator[list[Word]]:
    """Each package that a command installs, as a sentence that adopts it."""
    verbs = [place for place, word in enumerate(command[:5]) if word in _INSTALLING]
    if command[0] not in _INSTALLERS or not verbs or "run" in command[: verbs[0]]:
        return
    given = command[verbs[0] :]
    for before, package in zip(given, given[1:], strict=False):
        if not package.startswith(("-", ".", "/")) and before not in ("-r", "-c", "-e", "--filter"):
            for mark in "@=<>~[":
                package = package[0] + package[1:].partition(mark)[0]
            found = proposals.words_of(" ".join(package.split("/")[-2:]))
            for word in found:
                word.is_adopted = True
            yield found


def _has(word: Word, concept: Concept) -> bool:
    return not word.forms.isdisjoint(concept["forms"])


def _is_telling(word: Word) -> bool:
    plain = (word.spelling, word.spelling.removesuffix("s"))
    return word.is_content and words.COMMONPLACE.isdisjoint(plain) and word.spelling not in _PACKAGING


def _judge(idea: Idea, sentences: list[list[Word]], place: int, is_package: bool) -> tuple[float, str]:
    """How fully one sentence proposes the idea, and in which words."""
    sentence, (means, *setting) = sentences[place], idea["phrases"]
    proposed = [word for word in sentence if not word.held_by or word.held_by in idea["verbs"]]
    naming = [word for word in proposed if any(_has(word, c) for c in means["concepts"])]
    if not naming:
        return 0, ""
    around = sentences[:1] + sentences[max(place - _NEARBY, 0) : place + _NEARBY + 1]
    nearby = proposed if is_package else [word for other in around for word in other]
    nearby = [word for word in nearby if word not in naming or len(word.forms) > 3]
    concepts = [concept for phrase in idea["phrases"] for concept in phrase["concepts"]]
    shared = [word for word in sentence if any(_has(word, concept) for concept in concepts)]
    foreign = [w for w in proposed if w not in shared and _is_telling(w) and w.stem not in idea["reason"]]
    shares = [_share(means, proposed)] + [_share(phrase, nearby) ** 0.5 for phrase in setting]
    weights = [phrase["weight"] for phrase in idea["phrases"]]
    score = sum(s * w for s, w in zip(shares, weights, strict=True)) / sum(weights)
    rivals = [_has_rival(p, s, sentence, foreign) for p, s in zip(idea["phrases"], shares, strict=True)]
    if shares[0] < 0.5 or (not setting and not _stands_alone(means, naming, sentence, foreign)):
        score = 0
    score -= _RIVAL * sum(rivals)
    is_for_other = any(rivals[1:]) or any(word.preposition for word in foreign)
    if _is_adopted(idea, naming, sentence, foreign, is_package) and (idea["is_general"] or not is_for_other):
        score = max(score, _ENOUGH)
    return score, " ".join(dict.fromkeys(word.spelling for word in shared if word.is_content))


def _share(phrase: Phrase, said: list[Word]) -> float:
    concepts = phrase["concepts"]
    found = sum(c["weight"] for c in concepts if any(_has(word, c) for word in said))
    return found / sum(concept["weight"] for concept in concepts)


def _beside(word: Word, sentence: list[Word], step: int) -> Word | None:
    place = sentence.index(word) + step
    is_inside = 0 <= place < len(sentence) and not sentence[max(place, place - step)].opens_clause
    return sentence[place] if is_inside else None


def _stands_alone(means: Phrase, naming: list[Word], sentence: list[Word], foreign: list[Word]) -> bool:
    """One word is only a proposal if it is not part of some other thing's name."""
    return len(means["concepts"]) > 1 or any(
        word.is_adopted and _beside(word, sentence, 1) not in foreign for word in naming
    )


def _has_rival(phrase: Phrase, share: float, sentence: list[Word], foreign: list[Word]) -> bool:
    """Whether the sentence has something else where the idea has this phrase, or part of it."""
    if not share:
        slot = _ALIKE.get(phrase["preposition"], phrase["preposition"])
        return any(_ALIKE.get(word.preposition, word.preposition) == slot for word in foreign)
    concepts = phrase["concepts"]
    found = [[word for word in sentence if _has(word, concept)] for concept in concepts]
    return any(
        _beside(word, sentence, step) in foreign
        for place, matches in enumerate(found)
        for step in (-1, 1)
        if 0 <= place + step < len(concepts) and not found[place + step]
        and concepts[place + step]["weight"] >= 1
        for word in matches
    )


def _is_adopted(
    idea: Idea, naming: list[Word], sentence: list[Word], foreign: list[Word], is_package: bool
) -> bool:
    """Whether the sentence takes up the rejected tool by its name, as in "let's try Redis"."""
    concepts = idea["phrases"][0]["concepts"]
    names = [concept for concept in concepts if concept["weight"] > 1] or concepts[:1]
    own = [[w for w in naming if _has(w, name)] for name in names]
    if not (idea["is_tool"] and all(own) and names[0]["weight"] >= 1):
        return False
    if is_package:  # its name often says more than the tool's: biscuit-auth
        return any(word is sentence[0] or not foreign for word in own[0]) or len(sentence) == 2
    last = max((word for matches in own for word in matches), key=sentence.index)
    return any(word.is_adopted for word in naming) and _beside(last, sentence, 1) not in foreign
