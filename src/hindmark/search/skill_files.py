"""Reading skill files into the index."""

from __future__ import annotations

import os
import re

from hindmark.jsontext import Json
from hindmark.redaction import redact
from hindmark.search import front_matter, queries, skills
from hindmark.search.front_matter import texts
from hindmark.search.writer import Shelver
from hindmark.store.index import SKILLS, Index

_WEIGHTS = {"name": 3, "tags": 2, "triggers": 2, "domain": 2, "description": 1, "when": 1}
_FIELD_LIMIT = 2_000
_BATCH = 500
# What a skill says that it is not for must not draw prompts to it.
_EXCLUSION = re.compile(
    r"(?:^|(?<=[.;] ))(?i:do not|don't|never|not) (?i:use|for|trigger)\b.*?(?:\. (?=[A-Z])|$)"
)


def refresh(index: Index, shelved: skills.Shelved) -> None:
    """Index the skill files that have changed, on the one shelf that all projects share."""
    shelf, found, gone = index.shelf(SKILLS, ""), shelved.found, shelved.gone()
    stored = {path: version for _, path, version in shelved.stored}
    changed = [path for path, version in found.versions.items() if stored.get(path) != version]
    if gone:
        with Shelver(index, shelf) as shelver:
            for path in gone:
                shelver.remove(path)
    for start in range(0, len(changed), _BATCH):
        read = {path: _read(path) for path in changed[start : start + _BATCH]}
        with Shelver(index, shelf) as shelver:
            for path, (details, words) in read.items():
                passages = [(0, words)] if words else []
                version, meanings = found.versions[path], [words]
                shelver.put(
                    path, "skill", passages, details=details, version=version, meanings=meanings
                )


def _read(path: str) -> tuple[Json, str]:
    """Return what is shown of a skill, and the words that it is found by."""
    try:
        source = front_matter.read(path)
    except OSError as error:
        return {"problem": error.strerror or "unreadable"}, ""
    is_markdown = os.path.basename(path) == skills.FILE
    fields, body = front_matter.split(source) if is_markdown else (front_matter.fields(source), "")
    # As in the client, the folder can stand in for the name, and the opening for the description.
    own_name = os.path.dirname(path) if is_markdown else os.path.splitext(path)[0]
    parts = {
        "name": texts(fields.get("name"))[:1] or [os.path.basename(own_name)],
        "description": texts(fields.get("description")) or texts(_opening(body)),
        "when": texts(fields.get("when_to_use")),
        "domain": texts(fields.get("domain"))[:1],
        "tags": _listed(fields, "tags", "keywords"),
        "triggers": _listed(fields, "trigger_phrases", "triggers"),
    }
    if not parts["description"]:
        return {"problem": "it has no description" if source.strip() else "it is empty"}, ""
    redacted = {name: redact.head("\n".join(part), _FIELD_LIMIT) for name, part in parts.items()}
    named = queries.plain(redacted["name"])
    details = {
        "name_terms": sorted(named.terms.keys() - named.extras),
        "name": redacted["name"][:100],
        "description": redacted["description"],
        "domain": redacted["domain"],
        "triggers": redacted["triggers"].splitlines(),
        "for_people": "".join(texts(fields.get("disable_model_invocation"))).lower() == "true",
    }
    redacted["description"] = _EXCLUSION.sub("", redacted["description"])
    return details, "\n".join(
        redacted[name] for name, times in _WEIGHTS.items() for _ in range(times)
    )


def _opening(body: str) -> str:
    paragraphs = re.sub(r"(?m)^#.*$", "", body).split("\n\n")
    return next((paragraph for paragraph in paragraphs if paragraph.strip()), "")


def _listed(fields: Json, *names: str) -> list[str]:
    """Return the items of these fields, each a list or one text with commas."""
    found = []
    for value in map(fields.get, names):
        found += texts(value.strip("[]").split(",") if isinstance(value, str) else value)
    return found
