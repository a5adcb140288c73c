"""The history of a few documents, and of the code around them. None or nothing means unknown."""

from __future__ import annotations

from hindmark.git import process

_TIMEOUT = 20
_DIFF = ("--no-ext-diff", "--no-textconv", "--no-relative", "--ignore-submodules")
_SEARCHED_COMMITS = 2_000
_DIFF_BYTES = 8_000_000


def _ask(root: str, *arguments: str, magic: bool = False, stdin: bytes | None = None) -> str:
    options = _options(magic)
    try:
        output = process.run(root, *arguments, options=options, stdin=stdin, timeout=_TIMEOUT)
    except process.NoAnswer:
        raise
    except process.GitError:
        return ""
    return output.decode(errors="replace")


def _diffs(root: str, *arguments: str, magic: bool = False) -> str:
    """Return as many whole lines of some diffs as are worth reading."""
    try:
        output = process.head(
            root, *arguments, max_bytes=_DIFF_BYTES, options=_options(magic), timeout=_TIMEOUT
        )
    except process.NoAnswer:
        raise
    except process.GitError:
        return ""
    return output[: output.rfind(b"\n") + 1].decode(errors="replace")


def _options(magic: bool) -> tuple[str, ...]:
    # Git calls a file over the threshold binary, and so does not load it to compare it.
    settings = ("-c", "core.quotePath=false", "-c", f"core.bigFileThreshold={_DIFF_BYTES}")
    return (*settings, *["--no-literal-pathspecs"] * magic)


def _except(paths: list[str]) -> list[str]:
    return ["--", ".", *(f":(exclude,literal){path}" for path in paths)]


def unchanged_since(root: str, path: str) -> int | None:
    """Return when the file's present content was committed, in seconds. Quick enough for a hook."""
    if process.glance(root, "status", "--porcelain", "--ignored", "--", path, timeout=0.5) != "":
        return None
    second = process.glance(root, "log", "-1", "--format=%at", "--", path, timeout=0.5) or ""
    return int(second) if second.isdecimal() else None


def last_commit(root: str, paths: list[str]) -> tuple[str, int] | None:
    """Return the newest commit that changed any of the files, and its time in seconds."""
    found = _ask(root, "log", "-1", "--format=%H %ct", "--", *paths).split() if paths else []
    return (found[0], int(found[1])) if found else None


def commit_before(root: str, second: int) -> str | None:
    return _ask(root, "rev-list", "-1", f"--min-age={second}", "HEAD", "--").strip() or None


def commits(root: str, after: str | None, without: list[str]) -> list[tuple[str, str]]:
    """Return the id and subject of each commit that changed something else than `without`, newest first."""
    options = ("--no-merges", "--format=%H %s", f"--max-count={_SEARCHED_COMMITS}")
    span = f"{after}..HEAD" if after else "HEAD"
    log = _ask(root, "log", *options, span, *(_except(without) if without else ["--"]), magic=True)
    return [(line.partition(" ")[0], line.partition(" ")[2]) for line in log.split("\n") if line]


def changed(root: str, base: str, without: list[str]) -> list[tuple[str, str, str]]:
    """Lines added, lines removed and path of each tracked file that differs from `base` now."""
    options = (*_DIFF, "--numstat", "--no-renames", "-z")
    listed = _ask(root, "diff", *options, base, *_except(without), magic=True).split("\0")
    return [(a, r, path) for entry in listed if entry for a, r, path in [entry.split("\t", 2)]]


def patch(root: str, base: str, paths: list[str]) -> str:
    return _diffs(root, "diff", *_DIFF, "--no-renames", base, "--", *paths) if paths else ""


def empty_tree(root: str) -> str:
    return _ask(root, "hash-object", "-t", "tree", "--stdin", stdin=b"").strip()


def untracked(root: str) -> list[str]:
    return _ask(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]


def removed_lines(root: str, pattern: str, paths: list[str]) -> list[tuple[str, str]]:
    """Return each commit's id and the lines that it took out, newest first.

    The pattern may be empty.
    """
    options = (
        *_DIFF,
        "--text",
        "--unified=0",
        "--format=%x01%H",
        *[f"-G{pattern}"] * bool(pattern),
    )
    log = _diffs(root, "log", *options, f"--max-count={_SEARCHED_COMMITS}", "--", *paths)
    return [
        (change.partition("\n")[0], line[1:])
        for change in ("\n" + log).replace("\0", "").split("\n\x01")[1:]
        for line in change.split("\n")
        if line.startswith("-")
    ]


def deleted_paths(root: str) -> set[str]:
    options = ("--diff-filter=D", "--no-renames", "--name-only", "--format=", "-z")
    log = _ask(root, "log", *options, f"--max-count={_SEARCHED_COMMITS}", "--")
    return {path.strip("\n") for path in log.split("\0")} - {""}


def ignored(root: str, paths: list[str]) -> set[str]:
    stdin = "".join(f"./{path}\0" for path in paths).encode()
    found = _ask(root, "check-ignore", "-z", "--stdin", magic=True, stdin=stdin) if paths else ""
    return {path.removeprefix("./") for path in found.split("\0")}


def words_in_code(root: str, words: list[str]) -> set[str] | None:
    """Return those of the words that some file other than Markdown holds."""
    search = ("grep", "-h", "-o", "-w", "-I", "-F", "--no-color", "--untracked", "-f", "-")
    plain = ("grep.lineNumber=false", "grep.column=false", "submodule.recurse=false")
    options = ("--no-literal-pathspecs", *(part for setting in plain for part in ("-c", setting)))
    stdin = "\n".join(words).encode()
    try:
        found = process.run(root, *search, "--", ":!*.md", options=options, stdin=stdin)
    except process.GitError as error:
        return set() if error.status == 1 else None
    return set(found.decode(errors="replace").split())


def removed_code(root: str, pattern: str) -> str:
    """Return what recent commits and uncommitted changes took out of files other than Markdown."""
    options = (*_DIFF, "--unified=0", f"-G{pattern}")
    oldest = _ask(root, "rev-list", "-1", f"--skip={_SEARCHED_COMMITS // 4}", "HEAD", "--").strip()
    span = f"{oldest}..HEAD" if oldest else "HEAD"
    changes = _diffs(root, "log", *options, "--format=", "-p", span, "--", ":!*.md", magic=True)
    changes += _diffs(root, "diff", *options, "HEAD", "--", ":!*.md", magic=True)
    return "\n".join(line for line in changes.split("\n") if line.startswith("-"))


def merges_by_union(root: str, path: str) -> bool:
    return _ask(root, "check-attr", "merge", "--", path).endswith(": union\n")
