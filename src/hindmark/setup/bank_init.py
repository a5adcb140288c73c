"""Laying down a bank. Nothing that is already there is overwritten."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import partial

from hindmark import paths, text
from hindmark.bank import editing, layout, outline, survey, templates
from hindmark.clients.adapters import instructions
from hindmark.errors import HindmarkError
from hindmark.git import documents
from hindmark.guards import packages
from hindmark.memory.workspace import Workspace
from hindmark.setup import configure

_ATTRIBUTES = ".gitattributes"


@dataclass
class Result:
    layout: str
    created: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    questions: list[dict[str, str]] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)  # sections that belong in a file which was kept
    lessons_file: str = ""
    state_file: str = ""
    merges_by_union: bool | None = None  # None outside git


def init(workspace: Workspace, wanted: str | None, given: list[str], folder: str) -> Result:
    """Start a project's bank. `given` are documents, named from `folder`."""
    project, settings = workspace.project, workspace.settings
    root, home = project.root, layout.folder(project.root, settings)
    found = layout.find(root, settings, with_links=True)
    is_three = layout.is_bank(found) and not any(path.startswith(f"{home}/") for path in found)
    result = Result(wanted or ("three" if is_three else "five"))
    texts = dict(_document(workspace, name, folder) for name in given)
    facts = survey.facts(root, texts, [command for _, command in packages.commands_in(root, root)])
    chosen = templates.FIVE if result.layout == "five" else templates.THREE
    places = {t: _place(t, found, home if result.layout == "five" else "") for t in chosen}
    rules = _rules_file(root)
    for path in (*places.values(), rules):  # so that a refusal comes before any change
        editing.read(editing.inside(root, path))
    conventions = _conventions(workspace, result)
    in_block: list[str] = []
    for template, path in places.items():
        path = rules if template.role == layout.RULES else path
        if editing.create(editing.inside(root, path), template.text(facts)):
            result.created.append(path)
        elif template.role == layout.RULES:
            named = tuple(name for name in template.sections if name in facts)
            in_block = templates.sections(named, facts) if given else []
        else:
            result.kept.append(path)
            if given and not facts.keys().isdisjoint(template.sections):
                result.unused.append(path)
        asked = template.questions(outline.read(root, path))
        result.questions += [{"file": path, "question": question} for question in asked]
    stable = [path for t, path in places.items() if t.role not in (*layout.STATE, layout.RULES)]
    result.state_file = next(path for t, path in places.items() if t.role in layout.STATE)
    _add_block(workspace, result, rules, [*stable, conventions], in_block)
    configure.put(project, "local", "bank.write_lessons", True)
    result.lessons_file = layout.lessons_file(layout.find(root, settings)) or ""
    if project.repository:
        result.merges_by_union = documents.merges_by_union(root, result.lessons_file)
    return result


def _document(workspace: Workspace, name: str, folder: str) -> tuple[str, str]:
    path = os.path.join(folder, os.path.expanduser(name))
    if not os.path.exists(path):
        raise HindmarkError(f"{name} does not exist", "--from takes a Markdown or text file")
    named = workspace.project.relative(path, folder)
    # The bank is committed, and where a document lies on this machine is nobody else's business.
    shown = os.path.basename(named) if os.path.isabs(named) else named
    return text.storable(shown), editing.read(path)


def _place(template: templates.Template, found: dict[str, str], home: str) -> str:
    """Return where the project has that file already, under any spelling, or else where it goes."""
    usual = f"{home}/{template.name}" if home else template.name
    same = (path for path in found if layout.spelling(path) == layout.spelling(usual))
    is_single = template.role in (layout.PROGRESS, layout.LESSONS)
    alike = (path for path, role in found.items() if is_single and role == template.role)
    return next(same, None) or next(alike, usual)


def _rules_file(root: str) -> str:
    shared = instructions.PROJECT_FILES[:2]
    return next((p for p in shared if os.path.lexists(os.path.join(root, p))), shared[0])


def _conventions(workspace: Workspace, result: Result) -> str:
    """Make the shared file if it is missing, and give the path to import it by."""
    root, named = workspace.project.root, workspace.settings["bank.conventions"]
    path = os.path.normpath(
        os.path.join(root, os.path.expanduser(named or layout.usual_conventions()))
    )
    is_inside = paths.is_within(path, root)
    shown = workspace.project.relative(path, root) if is_inside else paths.abbreviate(path)
    if editing.create(editing.inside(root, shown) if is_inside else path, templates.CONVENTIONS):
        result.created.append(shown)
    return shown


def _add_block(
    workspace: Workspace, result: Result, rules: str, wanted: list[str], facts: list[str]
) -> None:
    root = workspace.project.root
    path = editing.inside(root, rules)
    existed = os.path.exists(path)
    # A new CLAUDE.md would stop the client from loading AGENTS.md.
    is_new = not existed or rules in result.created
    if is_new and os.path.isfile(os.path.join(root, instructions.FALLBACK_FILE)):
        wanted = [instructions.FALLBACK_FILE, *wanted]
    imported = _missing_imports(root, rules, wanted)
    block = templates.block(list(imported.values()), [result.state_file], facts)
    # An import that the user took out of the block stays out, so it gains only new files.
    new = (instructions.spelled(imported[name]) for name in result.created if name in imported)
    late = "\n".join([*new, templates.BLOCK_END])

    def add(source: str) -> str:
        if templates.BLOCK_START not in source:
            return editing.appended(source, block)
        return source.replace(templates.BLOCK_END, editing.in_style(late, source), 1)

    is_changed = editing.change(workspace.project, path, add)
    if rules in result.created:
        return
    if is_changed:
        (result.changed if existed else result.created).append(rules)
    else:
        result.kept.append(rules)
        if facts:
            result.unused.append(rules)


def _missing_imports(root: str, rules: str, wanted: list[str]) -> dict[str, str]:
    """Return each wanted file that the rules file does not import yet, and its path from there."""
    imports = instructions.Instructions(root).imports
    present = {found.target for found in imports if found.source.endswith(os.path.normpath(rules))}
    beside, missing = os.path.dirname(os.path.join(root, rules)), {}
    for name in wanted:
        full = os.path.normpath(os.path.join(root, os.path.expanduser(name)))
        if full not in present:
            is_outside = name.startswith("~") or os.path.isabs(name)
            missing[name] = name if is_outside else os.path.relpath(full, beside)
    return missing


def merge_by_union(workspace: Workspace, lessons_file: str) -> None:
    """Have git merge the lessons file by union, so that what two branches appended both survives."""
    pattern = "".join(f"\\{c}" if c in "*?[\\" else c for c in lessons_file)
    line = f"/{pattern.replace(' ', '[[:space:]]')} merge=union\n"
    path = editing.inside(workspace.project.root, _ATTRIBUTES)
    editing.change(workspace.project, path, partial(editing.appended, addition=line, gap=False))
