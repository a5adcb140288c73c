"""The files of a new bank. Guidance is in comments, which the client leaves out of its context."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark.bank import layout, lessons
from hindmark.bank.outline import HEADING, Outline
from hindmark.bank.survey import Facts
from hindmark.clients.adapters import instructions

BLOCK_START, BLOCK_END = "<!-- hindmark:bank -->", "<!-- /hindmark:bank -->"

_LESSONS = lessons.HEADING_LINE.lstrip("# ")
_STATE_SECTIONS = ("Phase", "In progress", "Next", "Blockers", "Open decisions")
_QUESTIONS = {
    "Purpose": "What is this project, in one or two sentences?",
    "Requirements": "What must it do?",
    "Out of scope": "What will it deliberately not do?",
    "Problem": "Which problem does it solve?",
    "Users": "Who uses it, and what matters most to them?",
    "Stack": "Which languages and frameworks does it use?",
    "Commands": "How are the tests run?",
    "Constraints": "Which constraints cannot be seen in the code?",
    "Architecture": "What are the main parts, and how do they depend on each other?",
    "In progress": "What is being worked on now?",
}
_OPTIONAL = ("Layout", "Notes", "Sources")


@dataclass(frozen=True)
class Template:
    name: str
    role: str
    title: str
    holds: str
    never: str
    sections: tuple[str, ...]

    def text(self, facts: Facts) -> str:
        guidance = f"<!-- Holds: {self.holds}.\n     Not here: {self.never}. -->"
        return "\n\n".join([f"# {self.title}", guidance, *sections(self.sections, facts)]) + "\n"

    def questions(self, found: Outline) -> list[str]:
        """Return a question for each of the template's sections that is still empty in the file."""
        empty = {b.text for b in found.blocks if b.kind == HEADING and not b.children}
        return [_QUESTIONS[name] for name in self.sections if name in empty & _QUESTIONS.keys()]


FIVE = (
    Template(
        "project-brief.md",
        layout.STABLE,
        "Project brief",
        "what the project is, must do and will not do. It seldom changes",
        "how it is built, or how far it has come",
        ("Purpose", "Requirements", "Out of scope", "Notes", "Sources"),
    ),
    Template(
        "product-context.md",
        layout.STABLE,
        "Product context",
        "why it exists, and for whom",
        "features (project-brief.md) or technology (tech-context.md)",
        ("Problem", "Users"),
    ),
    Template(
        "tech-context.md",
        layout.STABLE,
        "Tech context",
        "the stack, the commands and the constraints",
        "design and lessons (system-patterns.md), or versions that a lock file gives",
        ("Stack", "Commands", "Layout", "Constraints"),
    ),
    Template(
        "system-patterns.md",
        layout.PATTERNS,
        "System patterns",
        "the architecture, and each lesson and rejected option, once, with its reason",
        "current work, or the history of changes",
        ("Architecture", _LESSONS),
    ),
    Template(
        "active-context.md",
        layout.ACTIVE,
        "Active context",
        "at most three things in progress, their blockers and open decisions, in 80 lines",
        "finished work (git is the changelog) or lessons (system-patterns.md)",
        _STATE_SECTIONS,
    ),
)
THREE = (
    Template(
        instructions.MAIN_FILE,
        layout.RULES,
        "Project rules",
        "what every session must know",
        "state or history (PROGRESS.md), or lessons (LESSONS.md)",
        ("Purpose", "Requirements", "Stack", "Commands", "Constraints", "Notes", "Sources"),
    ),
    Template(
        "PROGRESS.md",
        layout.PROGRESS,
        "Progress",
        "where the work stands. Start each log entry with its date; old ones can be folded",
        "rules (CLAUDE.md), lessons (LESSONS.md), or what git already says",
        (*_STATE_SECTIONS, "Log"),
    ),
    Template(
        "LESSONS.md",
        layout.LESSONS,
        "Lessons",
        "corrections and rejected options, each once, with its reason. Never compressed",
        "state or history",
        (),
    ),
)
CONVENTIONS = """# Conventions for memory files

<!-- One copy for all your projects. Change it as you like: Hindmark never rewrites it. -->

- Each fact has one home. Elsewhere, leave at most a one-line pointer to it.
- The state file holds the present: what is in progress, what is next, blockers and open decisions.
  Rewrite it when that changes, and delete what is done.
- Git is the changelog. Do not retell commits.
- Save a lesson or a rejected option with Hindmark's `remember`, with its reason. That also writes
  it to the lessons file. Keep the comment at the end of its line.
- CLAUDE.md holds rules, never state or history.
"""


def sections(names: tuple[str, ...], facts: Facts) -> list[str]:
    parts = []
    for name in (name for name in names if name in facts or name not in _OPTIONAL):
        parts.append(f"## {name}")
        for line in facts.get(name, []):
            if line.startswith("- ") and parts[-1].startswith("- "):
                parts[-1] += f"\n{line}"
            else:
                parts.append(line)
    return parts


def block(imported: list[str], state_files: list[str], facts: list[str]) -> str:
    lines = [BLOCK_START, *(f"{part}\n" for part in facts), "## Memory bank", ""]
    lines += map(instructions.spelled, imported)
    if state_files:
        lines += ["", f"Where the work stands is in `{state_files[0]}`."]
    return "\n".join([*lines, BLOCK_END, ""])
