"""Finding skill files, and choosing the skills that fit a prompt."""

from __future__ import annotations

import os
from stat import S_ISREG

from hindmark import text
from hindmark.recall import queries, ranking, terms
from hindmark.store.index import SKILLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.store.index import Document, Index

FILE = "SKILL.md"
MAX_SKILLS = 10_000
OFFERED = 3
IN_DOMAIN, OTHER_DOMAIN = 1.2, 0.4
_NEEDED = 1.4  # evidence: more than any one word can give
_NEEDED_COVERAGE = 0.15
_RUNNER_UP = 0.6  # of the best skill's score
_OWN = "hindmark"


class Found:
    """The skill files on disk now: each path's version, and its plugin if it has one."""

    def __init__(self, folders: list[tuple[str, str]]) -> None:
        self.versions: dict[str, str] = {}
        self.plugins: dict[str, str] = {}
        self.unreadable: dict[str, str] = {}
        self._seen: set[tuple[int, int]] = set()
        for folder, plugin in folders:
            if not (plugin and self._take(os.path.join(folder, FILE), plugin)):
                self._look_in(folder, plugin, depth=1)

    def _look_in(self, folder: str, plugin: str, depth: int) -> None:
        """A fixed depth is what makes a loop of symlinks harmless."""
        try:
            names = sorted(os.listdir(folder))[:MAX_SKILLS]
        except (OSError, ValueError):
            return
        for name in names:
            path = f"{folder}{os.sep}{name}"
            if name[0] == "." or len(self.versions) >= MAX_SKILLS:
                continue
            if name.endswith((".yaml", ".yml")):
                if depth and not plugin:
                    self._take(path, plugin)
            elif not self._take(f"{path}{os.sep}{FILE}", plugin) and depth:
                self._look_in(path, plugin, depth - 1)

    def _take(self, path: str, plugin: str) -> bool:
        try:
            status = os.stat(path)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return False
        except OSError as error:
            self.unreadable[path] = error.strerror or "unreadable"
            return True
        identity = status.st_dev, status.st_ino
        if not S_ISREG(status.st_mode) or text.storable(path) != path:
            self.unreadable[path] = "not a regular file with a name in UTF-8"
        elif identity not in self._seen or not status.st_ino:
            self._seen.add(identity)
            self.versions[path] = f"{status.st_ctime_ns}:{status.st_mtime_ns}:{status.st_size}"
            self.plugins[path] = plugin
        return True


class Shelved:
    """Those of the files that the index has read, as they are now."""

    def __init__(self, index: Index, found: Found) -> None:
        self.found = found
        self.shelves = index.shelves(SKILLS, [""])
        stored = index.files_on(self.shelves[0]) if self.shelves else []
        versions = found.versions
        self.current = {number for number, path, version in stored if versions.get(path) == version}

    @property
    def is_behind(self) -> bool:
        return len(self.current) < len(self.found.versions)


class Skill:
    def __init__(self, document: Document, found: Found) -> None:
        details, plugin = document.details, found.plugins.get(document.name)
        self.path = document.name
        self.problem: str = details.get("problem", "")
        self.own_name: str = details.get("name", "")
        self.name = f"{plugin}:{self.own_name}" if plugin else self.own_name
        self.description: str = details.get("description", "")
        self.domain: str = details.get("domain", "")
        self.triggers: list[str] = details.get("triggers", [])
        self.is_for_model = not details.get("for_people") and self.own_name != _OWN
        self.score = 0.0
        self.reason = ""


def route(
    index: Index, shelved: Shelved, prompt: str, vocabulary: dict[str, list[str]]
) -> list[Skill]:
    """The few that are worth offering, best first."""
    if not shelved.current or _is_command(prompt):
        return []
    query, said = queries.plain(prompt), terms.indexed(queries.ends(prompt))
    domains = [
        _domain(name)
        for name, listed in vocabulary.items()
        if any(_is_said(words, said) for words in listed)
    ]
    fitting: dict[str, Skill] = {}
    order = {path: place for place, path in enumerate(shelved.found.versions)}
    hits = ranking.rank(index, ranking.Scope(shelved.shelves, shelved.current), query).hits
    for hit in sorted(hits[:20], key=lambda hit: order[hit.document.name]):
        skill = Skill(hit.document, shelved.found)
        factor = _domain_factor(skill.domain, domains)
        skill.score, skill.reason = hit.score * factor, _reason(skill, hit, query, said, factor)
        if skill.reason and skill.is_for_model:
            fitting.setdefault(skill.name, skill)  # the nearest of two with one name
    best = sorted(fitting.values(), key=lambda skill: -skill.score)[:OFFERED]
    return [skill for skill in best if skill.score >= best[0].score * _RUNNER_UP]


def _is_command(prompt: str) -> bool:
    """Whoever types `/review` has chosen already."""
    first = "".join(prompt[:200].split()[:1])
    return first.startswith("/") and "/" not in first[1:]


def _is_said(words: str, said: str) -> bool:
    return bool(phrase := terms.phrase(words)) and f" {phrase} " in said


def _reason(skill: Skill, hit: ranking.Hit, query: queries.Query, said: str, factor: float) -> str:
    """Why the skill fits, or nothing if it does not."""
    note = {IN_DOMAIN: "; in the prompt's domain", OTHER_DOMAIN: "; in another domain"}.get(
        factor, ""
    )
    if trigger := next((phrase for phrase in skill.triggers if _is_said(phrase, said)), None):
        return f'has the trigger phrase "{trigger}"{note}'
    name = queries.plain(skill.own_name)
    is_named = name.has_subject and all(
        t in query.terms for t in name.terms if t not in name.extras
    )
    evidence = (hit.evidence + is_named) * factor
    if evidence < _NEEDED or (hit.coverage < _NEEDED_COVERAGE and evidence < 2 * _NEEDED):
        return ""
    return f"matches {query.words_for(hit.terms)}{note}"


def _domain(name: str) -> str:
    return name.lower().replace("-", "_").replace(" ", "_")


def _domain_factor(domain: str, active: list[str]) -> float:
    """A skill's domain may be a path, such as `backend/payments`."""
    domain = _domain(domain)
    if not active or domain in ("", "general"):
        return 1
    return IN_DOMAIN if any(f"/{name}/" in f"/{domain}/" for name in active) else OTHER_DOMAIN
