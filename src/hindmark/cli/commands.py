"""Every command, in the groups and the order of the help, and the function that it is."""

from __future__ import annotations

from importlib import import_module
from typing import Any

GROUPS = {
    "Start": {
        "setup": "cli.setup:setup",
        "uninstall": "cli.setup:uninstall",
        "demo": "cli.health:demo",
        "status": "cli.health:status",
        "doctor": "cli.health:doctor",
        "config": "cli.settings:app",
    },
    "Remember": {
        **{name: f"cli.remember:{name}" for name in "remember goal milestone".split()},
        "trace": "cli.trace:trace",
        **{name: f"cli.revise:{name}" for name in "done confirm forget restore pin unpin".split()},
        "review": "cli.review:review",
    },
    "Learn": {"learn": "cli.learn:learn", "rule": "cli.rule:app"},
    "Recall": {
        "brief": "cli.brief:brief",
        "list": "cli.browse:list_memories",
        "search": "cli.search:search",
        "show": "cli.show:show",
        "log": "cli.browse:log",
        "why": "cli.why:why",
        "related": "cli.related:related",
        "skills": "cli.explain:skills",
        "explain": "cli.explain:explain",
    },
    "Threads": {
        "thread": "cli.threads:app",
        "resume": "cli.resume:resume",
        "claude": "cli.wrapper:claude",  # for the help; cli/start.py runs it unparsed
        "gc": "cli.threads:gc",
    },
    "Share": {
        "push": "cli.share:push",
        "pull": "cli.share:pull",
        "sync": "cli.share:sync",
        "purge": "cli.purge:purge",
        "snapshot": "cli.snapshots:app",
        "import": "cli.transfer:import_from",
        "export": "cli.transfer:export",
    },
    "Project": {"bank": "cli.bank:app", "guard": "cli.guard:app", "projects": "cli.projects:app"},
    "Serve": {"ui": "web.command:ui", "mcp": "mcp.command:mcp", "index": "cli.index:index"},
}
TARGETS = {name: target for group in GROUPS.values() for name, target in group.items()}


def load(name: str) -> Any:
    """A function, or the parser's `App` for a command with subcommands."""
    module, _, attribute = TARGETS[name].partition(":")
    return getattr(import_module(f"hindmark.{module}"), attribute)
