"""Which files a call that has ended changed, and which of them are code."""

from __future__ import annotations

import os

from hindmark import paths, shell
from hindmark.clients.activity import Activity, Tool
from hindmark.store import project as projects

_MAX_FILES = 200
# Anything else may change what tests do: there are too many languages to list the other way round.
_NOT_CODE = tuple(
    """.md .markdown .mdx .rst .adoc .txt .log .out .tmp .bak .orig .patch .diff .pdf .png .jpg
    .jpeg .gif .svg .ico .webp .gitignore .gitattributes .gitkeep .hindmark.toml""".split()
)
_PROSE_NAMES = ("readme", "license", "licence", "notice", "authors", "changelog")
_NOT_CODE_FOLDERS = frozenset(
    ".git .claude .codex .gemini .vscode .idea memory-bank node_modules .venv __pycache__".split()
)


class Edit:
    """A changed file. `root` is the top of its worktree, which may not be the session's."""

    def __init__(self, root: str, path: str, is_code: bool) -> None:
        self.root = root
        self.path = path
        self.is_code = is_code


def of(activity: Activity) -> list[Edit]:
    """Return the files in a worktree that a call has changed."""
    tool, edits = activity.tool, []
    if tool is None:
        return []
    for named in _changed(tool)[:_MAX_FILES]:
        path = os.path.realpath(os.path.join(activity.folder, os.path.expanduser(named)))
        root = projects.of_session(activity.launch_folder, os.path.dirname(path)).root
        if paths.is_within(path, root):
            # What a command names without an extension is usually a folder, such as `build`.
            is_file = tool.action == "edit" or "." in os.path.basename(path)[1:]
            edits.append(Edit(root, path, is_file and _is_code(path[len(root) :])))
    return edits


def _changed(tool: Tool) -> list[str]:
    if tool.action == "edit" and not tool.failed:
        return tool.paths
    if tool.action != "command" or tool.denial is not None:
        return []
    commands = shell.parse(shell.without_documents(tool.text)[0])
    done = commands[:-1] if tool.failed else commands  # in `edit && test`, the edit was made
    return [path for c in done for path in (*shell.files_changed(c), *shell.files_written(c))]


def _is_code(relative: str) -> bool:
    *folders, name = relative.lower().split(os.sep)
    is_prose = name.endswith(_NOT_CODE) or name in _PROSE_NAMES
    return not is_prose and _NOT_CODE_FOLDERS.isdisjoint(folders)
