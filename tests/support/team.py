"""A bare remote, and people's clones of it."""

import json
import subprocess
from pathlib import Path

from hindmark.git import trees
from tests.support.world import Repo

MEMORY = "refs/hindmark/memory"


class Team:
    def __init__(self, folder, *options):
        self.folder = Path(folder)
        self.remote = Repo(self.folder / "remote.git")
        first = Repo.create(self.folder / "first", *options)
        first.git("clone", "--quiet", "--bare", ".", str(self.remote.path))
        self._planted = 0

    def clone(self, name, *options, person=None, address=None):
        person = person or name.title()
        identity = (f"user.name={person}", f"user.email={person.lower()}@example.com")
        settings = [word for setting in identity for word in ("--config", setting)]
        source = address or str(self.remote.path)
        Repo(self.folder).git("clone", "--quiet", *settings, *options, source, name)
        return Repo(self.folder / name)

    def refs(self):
        return self.remote.git("for-each-ref", "--format=%(refname)").split()

    def lines(self, ref=MEMORY):
        folder = str(self.remote.path)
        objects = list(trees.listing(folder, ref).values())
        return [line for content in trees.read(folder, objects) for line in content.splitlines()]

    def history(self):
        """All that a fresh clone of every ref would be given."""
        names = self.remote.git("rev-list", "--objects", "--no-object-names", "--all").split()
        return b"".join(trees.read(str(self.remote.path), names))

    def plant(self, *lines, ref=MEMORY):
        """Put a segment on the remote, as another program might."""
        self._planted += 1
        content = b"\n".join(lines) + b"\n"
        trees.add(
            str(self.remote.path), ref, {f"2025-01/01/p{self._planted}.jsonl": content}, "Add"
        )


def event(id, kind, data, **fields):
    defaults = {"v": 1, "time": "2025-01-01T00:00:00.000Z", "clock": 1, "author": "Mallory <m@x>"}
    return json.dumps(defaults | {"id": id, "kind": kind, "data": data} | fields).encode()


def note(name, text, data=None, **fields):
    data = {"kind": "note", "text": text, "scope": "project"} | (data or {})
    return event(f"e-{name}", "memory", data, subject=f"m-{name}", **fields)


def lesson(repo, text, *options):
    return repo.remember(text, "--kind", "lesson", *options)


def holders(text, *folders):
    """The files and git repositories under some folders that hold a text, reachable or not."""
    wanted, found = text.lower().encode(), []
    for path in (path for folder in folders for path in Path(folder).rglob("*")):
        if path.is_file():
            content = path.read_bytes()
        elif path.suffix == ".git" and (path / "objects").is_dir():
            command = ["git", f"--git-dir={path}", "cat-file", "--batch-all-objects", "--batch"]
            content = subprocess.run(command, capture_output=True, check=True).stdout
        else:
            continue
        found += [str(path)] * (wanted in content.lower())
    return found
