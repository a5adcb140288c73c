"""Stores as a released version wrote them. `python -m tests.support.released N` makes the next.

An archive holds a project, its remote, the user's data, an export, and what commands said of them.
"""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

from hindmark.clients.claude import memory_folder
from tests.support.transcript import Transcript
from tests.support.world import ROOT, Repo, isolated_environment

FOLDER = ROOT / "tests" / "promises"
SESSION = "0f0f0f0f-1111-4222-8333-444444444444"
TAX = "def round_half(price):\n    return round(price, 2)\n"
ASKED = [
    "list --all",
    "log",
    "log --thread feat/jwt",
    "thread list --all",
    f"show {SESSION}",
    "snapshot log",
]


def unpack(name, folder):
    """Into a test's folder, whose `home` it shares. Gives the project."""
    with tarfile.open(FOLDER / name) as archive:
        archive.extractall(folder, filter="tar")
    return Repo(folder / "shop")


def _work(folder):
    repo = Repo.create(folder / "shop")
    repo.commit("Add tax", {"tax.py": TAX, "cart.py": "import tax\n"})
    repo.git("clone", "--quiet", "--bare", ".", "../remote.git")
    repo.git("remote", "add", "origin", "../remote.git")
    repo.remember("Prefer small commits", "--scope", "user", "--kind", "lesson")
    repo.remember("Round to even", "--kind", "lesson", "--about", "tax.py::round_half", "--pin")
    repo.remember("价格以分为单位", "--replaces", repo.remember("Prices are floats"))
    repo.run("forget", repo.remember("A mistake"))
    repo.run("done", repo.remember("Add VAT", "--kind", "todo"))
    repo.run("purge", repo.remember("Never to be seen again"), "--yes")
    past = Transcript(repo.path, SESSION).prompt("Cache the product prices").edit("cart.py")
    past.say("Two options:\n1. Redis\n2. SQLite\n\nWhich?").prompt("2, because we run on one host")
    past.bash("pytest", "== 1 failed, 3 passed in 1s ==", 1).say("Cached them. Next: expiry.")

    repo.git("checkout", "-qb", "feat/jwt")
    repo.run("goal", "Move auth to JWT")
    session = repo.session()
    session.prompt("Add a refresh endpoint")
    session.edit("auth.py", "def refresh(): ...\n")
    repo.remember("Sign with RS256", "--kind", "decision", "--why", "secrets spread")
    repo.remember("Rotate the keys", "--kind", "todo")
    repo.run("milestone", "Refresh endpoint", "--detail", "With tests")
    session.commit("Add the refresh endpoint")
    session.answer("Added it.")
    session.end()
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--squash", "feat/jwt")
    repo.commit("Move auth to JWT")
    repo.git("branch", "-D", "feat/jwt")

    repo.run("thread", "new", "biscuit", "--purpose", "Try biscuit tokens")
    repo.run("thread", "reject", "biscuit", "--why", "the library is unmaintained")
    Repo(memory_folder.of(str(repo.path), str(repo.path))).write("MEMORY.md", "- Likes tea\n")
    repo.run("index")
    repo.git("push", "--quiet", "origin", "main")
    repo.run("push", "--handoff", "--yes")
    (folder / "export.jsonl").write_text(repo.run("export", "--format", "jsonl"))
    return repo


def _anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def _make(version):
    folder = Path("/tmp/hindmark-format")
    folder.mkdir()
    environment = isolated_environment(folder / "home")
    os.environ.clear()
    os.environ.update(environment, GIT_TEMPLATE_DIR="")
    try:
        repo = _work(folder)
        said = {asked: repo.json(*asked.split()) for asked in ASKED}
        (folder / "said.json").write_text(json.dumps(said, ensure_ascii=False, indent=1))
        with tarfile.open(FOLDER / f"format-{version}.tar.xz", "x:xz") as archive:
            for name in ("shop", "remote.git", "home/.local", "export.jsonl", "said.json"):
                archive.add(folder / name, name, filter=_anonymous)
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    _make(int(sys.argv[1]))
