"""What a repository and a few documents show, sorted into the sections of a new bank."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from hindmark import text
from hindmark.bank import lessons, outline, topics
from hindmark.bank.outline import CODE, HEADING, ITEM, TEXT, Block
from hindmark.code import sources
from hindmark.code.checkout import Checkout
from hindmark.jsontext import Json, as_list, as_object, as_text
from hindmark.language import words
from hindmark.redaction import redact

Facts = dict[str, list[str]]  # the Markdown lines of each section

# The words of a document's heading that say which section it fills.
_SECTIONS = {
    "Out of scope": "non-goal|out of scope|not in scope",
    "Requirements": "requirement|feature|scope|goal|objective|must have",
    "Problem": "problem|why|motivation|background|vision",
    "Users": "user|audience|persona|customer|experience|ux",
    "Constraints": "constraint|limitation|assumption",
    "Stack": "stack|technolog|dependenc|built with",
    "Architecture": "architecture|design|component|how it works",
}
_LINES, _WIDTH = 12, 400
_DEPENDENCIES = 12
_LANGUAGES = {
    "go.mod": "Go",
    "pom.xml": "Java, with Maven",
    "build.gradle": "Gradle",
    "build.gradle.kts": "Gradle",
    "Gemfile": "Ruby",
    "composer.json": "PHP",
    "mix.exs": "Elixir",
    "requirements.txt": "Python",
    "setup.py": "Python",
}
# For builds that the `tests` guard does not detect.
_OTHER_TESTS = {
    "build.gradle": "gradle test",
    "build.gradle.kts": "gradle test",
    "mix.exs": "mix test",
}


def facts(root: str, documents: dict[str, str], test_commands: list[str]) -> Facts:
    """Return the lines for each section of a new bank. `documents` has the user's, by name."""
    found: Facts = defaultdict(list)
    checkout = Checkout(root)
    tops = sorted(os.listdir(root))
    for name, source in documents.items():
        _take(found, source, keeps_all=True)
        found["Sources"].append(f"- `{name}`")
    for name in [name for name in tops if name.lower().partition(".")[0] == "readme"][:1]:
        _take(found, sources.text_or_nothing(root, name), keeps_all=False)
    for section, fact in _manifests(root, tops):
        if section != "Purpose" or not found[section]:
            found[section].append(_safe(fact))
    commands = test_commands or [_OTHER_TESTS[name] for name in tops if name in _OTHER_TESTS]
    manifest = sources.text_or_nothing(root, "pyproject.toml")
    if "pytest" not in manifest and not any("test" in path for path in checkout.paths):
        commands = [command for command in commands if "pytest" not in command]  # only a guess
    found["Commands"] += [f"- Test: `{command}`" for command in commands]
    folders = sorted({path.partition("/")[0] for path in checkout.paths if "/" in path})
    shown = [f"`{name}/`" for name in folders if not name.startswith((".", "memory-bank"))]
    found["Layout"] += [text.storable(text.some(shown, 15))] if shown else []
    return {section: list(dict.fromkeys(lines)) for section, lines in found.items() if lines}


def _safe(statement: str) -> str:
    """Return the text redacted, clipped and escaped, since the client loads the bank's files."""
    return lessons.escaped(text.clip(redact.redact(statement), _WIDTH))


def _take(found: Facts, source: str, keeps_all: bool) -> None:
    """Sort a document into sections. With `keeps_all`, what fits none is kept too, as a note."""
    taken: Facts = defaultdict(list)
    for block in outline.Outline(redact.redact(source)).blocks:
        is_decoration = block.text.startswith(("[![", "![", "<")) or not words.split(block.text)
        if block.kind in (HEADING, CODE) or is_decoration or block.level:
            continue
        section, heading = _section(block), block.parent.text if block.parent else ""
        is_first = block.kind == TEXT and not taken and not section
        if is_first and (keeps_all or not found["Purpose"]):
            taken["Purpose"].append(_safe(block.text))
        elif section or keeps_all:
            is_top = not block.parent or block.parent.level < 2
            statement = block.text if section or is_top else f"{heading}: {block.text}"
            is_item = block.kind == ITEM or not section
            taken[section or "Notes"].append(
                f"- {_safe(statement)}" if is_item else _safe(statement)
            )
    for section, lines in taken.items():
        found[section] += lines[:_LINES]
        if len(lines) > _LINES:
            found[section].append(f"- … and {len(lines) - _LINES} more in the source")


def _section(block: Block) -> str | None:
    for heading in (b for b in block.upwards() if b.kind == HEADING and b.level > 1):
        for section, pattern in _SECTIONS.items():
            if re.search(rf"(?i)\b(?:{pattern})", heading.text):
                return section
        if topics.named_by(heading.text) == topics.RULE:
            return "Constraints"
    return None


def _manifests(root: str, tops: list[str]) -> Iterator[tuple[str, str]]:
    readers = {"pyproject.toml": _python, "package.json": _node, "Cargo.toml": _rust}
    for name in tops:
        language = _LANGUAGES.get(name, "")
        needs: list[str] = []
        if name in readers:
            parsed: object = {}
            with suppress(ValueError, RecursionError):  # a broken one still shows the language
                parsed = (json if name.endswith(".json") else tomllib).loads(
                    sources.text_or_nothing(root, name)
                )
            language, purpose, needs = readers[name](as_object(parsed), tops)
            if purpose:
                yield "Purpose", purpose
        elif name == "requirements.txt":
            needs = re.findall(r"(?m)^[A-Za-z][\w.-]*", sources.text_or_nothing(root, name))
        if language:
            listed = text.some([f"`{need}`" for need in needs], _DEPENDENCIES)
            yield "Stack", f"- {language} (`{name}`)" + (f": {listed}" if listed else "")


def _python(manifest: Json, _: list[str]) -> tuple[str, str, list[str]]:
    poetry = as_object(as_object(manifest.get("tool")).get("poetry"))
    project = as_object(manifest.get("project")) or poetry
    listed = project.get("dependencies")
    needs = [
        re.split(r"[^\w.-]", as_text(need))[0] for need in as_list(listed) or as_object(listed)
    ]
    language = f"Python {as_text(project.get('requires-python'))}".strip()
    return language, as_text(project.get("description")), needs


def _node(manifest: Json, tops: list[str]) -> tuple[str, str, list[str]]:
    language = "TypeScript" if "tsconfig.json" in tops else "JavaScript"
    needs = [*as_object(manifest.get("dependencies")), *as_object(manifest.get("devDependencies"))]
    return language, as_text(manifest.get("description")), needs


def _rust(manifest: Json, _: list[str]) -> tuple[str, str, list[str]]:
    purpose = as_text(as_object(manifest.get("package")).get("description"))
    return "Rust", purpose, list(as_object(manifest.get("dependencies")))
