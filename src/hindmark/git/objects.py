"""Reading refs and files that another tool keeps in a repository. Nothing is written."""

from __future__ import annotations

from hindmark.git import process, trees

_SLOW = 120


def _lines(git_dir: str, *arguments: str, end: str = "\n") -> list[str]:
    output = process.run(git_dir, *arguments, options=(f"--git-dir={git_dir}",), timeout=_SLOW)
    return output.decode(errors="replace").split(end)[:-1]


def refs(git_dir: str, *prefixes: str) -> list[str]:
    """Names alone, so that one whose commit is missing does not hide the others."""
    return _lines(git_dir, "for-each-ref", "--format=%(refname)", *prefixes)


def log(git_dir: str, ref: str, *paths: str, limit: int = -1) -> list[tuple[str, int]]:
    """Return each commit and its time in seconds, newest first."""
    found = _lines(git_dir, "log", "--format=%H %ct", f"--max-count={limit}", ref, "--", *paths)
    return [(commit, int(second or 0)) for commit, _, second in (s.partition(" ") for s in found)]


def listing(git_dir: str, commit: str) -> dict[str, str]:
    """Return each ordinary file's path and object id."""
    entries = (e.partition("\t") for e in _lines(git_dir, "ls-tree", "-r", "-z", commit, end="\0"))
    return {path: header.split()[2] for header, _, path in entries if header.startswith("100")}


def contents(git_dir: str, listed: dict[str, str]) -> dict[str, bytes | None]:
    """Return each listed file's content, or None if git has lost it."""
    return dict(zip(listed, trees.read(git_dir, list(listed.values())), strict=True))


def clone_bundle(bundle: str, folder: str) -> None:
    process.run(folder, "clone", "--quiet", "--mirror", "--template=", bundle, ".", timeout=_SLOW)
