"""Writing stores as h5i and branchwise do."""

import hashlib
import json
import os
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def seconds(stamp):
    return int(datetime.fromisoformat(stamp).replace(tzinfo=UTC).timestamp())


def commit_files(repo, ref, contents, stamp="2025-03-05 18:00"):
    """Add a commit to a ref, with these files on top of those that it has."""
    parent = repo.git("for-each-ref", "--format=%(objectname)", ref)
    stream = f"commit {ref}\ncommitter h5i <h5i@example.com> {seconds(stamp)} +0000\ndata 0\n"
    stream = (stream + f"from {parent}\n" * bool(parent)).encode()
    for path, content in contents.items():
        data = content if isinstance(content, bytes) else content.encode()
        stream += b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.path, input=stream, check=True)


class Context:
    """One of h5i's context branches. A fork starts with its parent's DAG, but an empty trace."""

    def __init__(self, name="main", purpose="Primary development branch", parent=None):
        self.name = name
        self.trace = "# OTA Log — Branch: main\n\n"
        self.commits = f"# Branch: {name}\n\n**Purpose:** {purpose}\n\n"
        self.nodes = list(parent.nodes) if parent else []

    def log(self, time, kind, content):
        self.trace += f"[{time}] {kind}: {content}\n"
        self.nodes.append({"id": "0", "kind": kind, "content": content, "timestamp": time})
        return self

    def checkpoint(self, stamp, summary, detail=""):
        self.trace += f"\n\n---\n_[Checkpoint: {seconds(stamp):08x} — {summary}]_\n---\n\n"
        return self._commit(stamp, "", detail)

    def merge(self, stamp, source):
        self.trace += (
            f"\n\n---\n_[MERGE from '{source.name}' at {stamp} UTC]_\n\n{source.trace}\n---\n"
        )
        self.nodes += source.nodes
        return self._commit(stamp, f" [MERGE: {source.name} → {self.name}]", "Combined both.")

    def _commit(self, stamp, mark, detail):
        self.commits += (
            f"## Commit {seconds(stamp):08x} — {stamp} UTC{mark}\n\n### Branch Purpose\nAny\n\n"
            f"### Previous Progress Summary\n\n\n### This Commit's Contribution\n{detail}\n\n---\n\n"
        )
        return self

    @property
    def files(self):
        dag = json.dumps({"nodes": self.nodes})
        return {"trace.md": self.trace, "commit.md": self.commits, "dag.json": dag}

    def save(self, repo, more=None, **options):
        commit_files(repo, f"refs/h5i/context/{self.name}", self.files | (more or {}), **options)
        return self


class Branchwise:
    def __init__(self, repo):
        git_dir = str(repo.path / ".git")
        name = hashlib.sha256(git_dir.encode()).hexdigest()[:12]
        self.folder = Path(os.environ["HOME"], ".claude", "branch-memory", name)
        self.write("_meta.json", json.dumps({"repoPath": git_dir}))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def save(self, branch, *entries):
        lines = "".join(f"- [2025-03-05 10:15] {entry}\n" for entry in entries)
        return self.write(f"branches/{quote(branch, safe='')}.md", lines)


def everything_in(*folders):
    return {path: path.read_bytes() for top in folders for path in top.rglob("*") if path.is_file()}


def stored_bytes(repo):
    """All that Hindmark keeps, the ledger's objects unpacked."""
    ledger = ["git", f"--git-dir={repo.store / 'ledger.git'}", "cat-file", "--batch-all-objects"]
    unpacked = subprocess.run([*ledger, "--batch"], capture_output=True).stdout
    own = (repo.store, Path(os.environ["XDG_DATA_HOME"]), Path(os.environ["XDG_CACHE_HOME"]))
    return unpacked + b"".join(everything_in(*own).values())


def purge_memory(repo, memory_id):
    with repo.workspace() as workspace, workspace.journal.transaction():
        workspace.store(workspace.event("purge", None, None, {"subjects": [memory_id]}))
