"""The files related to a file: what it uses, what uses it, what changes with it, and its tests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hindmark.code import anchors, graph, languages, moves
from hindmark.code.checkout import Checkout
from hindmark.code.graph import Graph
from hindmark.code.resolvers.layout import nearest
from hindmark.git import cochange
from hindmark.git.process import GitError

_TEST_NAME = re.compile(r"test_(.+)|(.+?)(?:[._](?:test|spec)|Tests?|IT)|Test([A-Z].*)")
_TEST_FOLDERS = frozenset(("test", "tests", "__tests__", "spec"))
# Less than this is coincidence.
_MIN_COMMITS, _MIN_SHARE = 2, 0.2


class Related(NamedTuple):
    path: str
    reason: str
    kinds: tuple[str, ...]  # of `test`, `subject`, `dependency`, `dependent` and `co-change`


class _Link(NamedTuple):
    path: str
    kind: str
    reason: str
    weight: float


def related(root: str, named: str, cache_path: str) -> list[Related]:
    """Return the files related to a file, best first, after bringing the graph up to date."""
    checkout = Checkout(root)
    path = anchors.project_path(checkout, named)
    current = graph.update(root, cache_path)
    links: dict[str, list[_Link]] = {}
    for link in [*_by_code(current, path), *_by_history(checkout, current, path)]:
        links.setdefault(link.path, []).append(link)
    ranked = sorted(links, key=lambda other: (-sum(link.weight for link in links[other]), other))
    return [
        Related(
            other, "; ".join(x.reason for x in links[other]), tuple(x.kind for x in links[other])
        )
        for other in ranked
    ]


def _by_code(current: Graph, path: str) -> Iterator[_Link]:
    name, users, used = _name(path), current.users(path), current.uses.get(path, [])
    tests, subject = _tests_named_for(current, path), _subject(current, path)
    for test in tests:
        yield _Link(test, "test", f"tests {name}", 2)
    if subject:
        yield _Link(subject, "subject", f"tested by {name}", 2)
    # A file that everything uses says little about any one of its users, and the reverse.
    popularity = Counter(other for others in current.uses.values() for other in others)
    for other in used:
        if other != subject:
            yield _Link(other, "dependency", f"used by {name}", 0.6 + 0.4 / popularity[other])
    for other in users:
        if other in tests:
            continue
        weight = 0.6 + 0.4 / len(current.uses[other])
        if _is_test(other) and not _is_test(path):
            yield _Link(other, "test", f"a test that uses {name}", weight)
        else:
            yield _Link(other, "dependent", f"uses {name}", weight)


def _by_history(checkout: Checkout, current: Graph, path: str) -> Iterator[_Link]:
    if checkout.commit is None:
        return
    try:
        committed = path
        if path not in (checkout.paths_at(checkout.commit) or ()):
            outline = checkout.readable(path)
            committed = (moves.former_path(checkout, outline) if outline else None) or path
        commits = [changed for changed in cochange.recent(checkout.root) if committed in changed]
    except GitError:  # too slow, or a partial clone without the objects: the imports still stand
        return
    for other, together in Counter(other for changed in commits for other in changed).items():
        is_pattern = together >= _MIN_COMMITS and together >= _MIN_SHARE * len(commits)
        if is_pattern and other != path and other in current.paths:
            reason = f"changed with {_name(path)} in {together} of {len(commits)} commits"
            yield _Link(other, "co-change", reason, 1.5 * together / (len(commits) + 2))


def _tests_named_for(current: Graph, path: str) -> list[str]:
    stem = _stem(path)
    candidates = (other for other in current.uses if stem in other and _tested_stem(other) == stem)
    return [test for test in candidates if _subject(current, test) == path]


def _subject(current: Graph, test: str) -> str | None:
    """Return the file that a test is named after.

    Among namesakes, the one it uses, mirrors or is near.
    """
    stem = _tested_stem(test)
    if stem is None:
        return None
    namesakes = [
        other
        for other in current.uses
        if stem in other and _stem(other) == stem and _family(other) == _family(test)
    ]
    namesakes = [other for other in namesakes if not _is_test(other)]
    used = [other for other in namesakes if other in current.uses.get(test, ())]
    mirrored = [other for other in namesakes if other.split("/")[-2:-1] == test.split("/")[-2:-1]]
    return nearest(test, used or mirrored or namesakes)


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _stem(path: str) -> str:
    return _name(path).rpartition(".")[0]


def _family(path: str) -> str:
    return languages.family(languages.grammar_of(path) or "")


def _tested_stem(path: str) -> str | None:
    if match := _TEST_NAME.fullmatch(_stem(path)):
        return match[1] or match[2] or match[3]
    return _stem(path) if _TEST_FOLDERS.intersection(path.split("/")[-2:-1]) else None


def _is_test(path: str) -> bool:
    return bool(
        _TEST_NAME.fullmatch(_stem(path)) or _TEST_FOLDERS.intersection(path.split("/")[:-1])
    )
