"""The real clients, pinned, installed from npm into the checkout's .tools folder."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from hindmark import files
from tests.support.world import OUTER_ENVIRONMENT, ROOT

CLAUDE = "@anthropic-ai/claude-code@2.1.358"
CODEX = "@openai/codex@0.177.3"
GEMINI = "@google/gemini-cli@0.72.0"
UNSHARE = ["unshare", "-n"] if hasattr(os, "geteuid") and os.geteuid() == 0 else ["unshare", "-rn"]
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def lacking(reason):
    """Skip, except in CI, where a missing tool must not hide a test."""
    (pytest.fail if OUTER_ENVIRONMENT.get("CI") else pytest.skip)(reason)


def require_network_namespaces():
    command = [*UNSHARE, "ip", "link", "set", "lo", "up"]
    try:
        subprocess.run(command, env={"PATH": SYSTEM_PATH}, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        lacking("clients run only in a network namespace, which needs `unshare` and `ip`")


def from_npm(package):
    """The node_modules folder that holds the package."""
    folder = ROOT / ".tools" / package.replace("/", "-").lstrip("@")
    folder.mkdir(parents=True, exist_ok=True)
    with files.Lock(str(folder / "lock"), timeout=600):
        if not (folder / "installed").exists():
            npm = shutil.which("npm", path=OUTER_ENVIRONMENT["PATH"])
            if not npm:
                lacking(f"npm is needed to install {package}")
            options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
            command = [npm, "install", "--prefix", folder, *options, package]
            done = subprocess.run(command, env=OUTER_ENVIRONMENT, capture_output=True, text=True)
            if done.returncode:
                lacking(f"npm could not install {package}: {done.stderr[-500:]}")
            (folder / "installed").touch()
    return folder / "node_modules"


def claude():
    require_network_namespaces()
    binaries = from_npm(CLAUDE).glob("@anthropic-ai/claude-code-*/claude")
    return str(min(binaries, key=lambda path: "musl" in path.parent.name))


def codex():
    require_network_namespaces()
    return str(next(from_npm(CODEX).glob("@openai/codex-*/vendor/*/bin/codex")))


def gemini():
    require_network_namespaces()
    return str(from_npm(GEMINI) / ".bin" / "gemini")


def git_with_reftable():
    """The folder of a git of 2.45 or later: the machine's own, or one from conda-forge."""
    own = shutil.which("git", path=OUTER_ENVIRONMENT["PATH"])
    version = subprocess.run([own, "version"], capture_output=True, text=True).stdout.split()[2]
    if tuple(map(int, version.split(".")[:2])) >= (2, 45):
        return os.path.dirname(own)
    return from_conda_forge("git", "git>=2.45")


def from_conda_forge(program, package):
    """The folder of a program that micromamba installs. Without micromamba, the test is skipped."""
    folder = ROOT / ".tools" / program
    micromamba = shutil.which("micromamba", path=OUTER_ENVIRONMENT["PATH"])
    with files.Lock(f"{folder}.lock", timeout=600):
        if micromamba and not (folder / "bin" / program).exists():
            options = ["--yes", "--prefix", folder, "--channel", "conda-forge"]
            command = [micromamba, "create", *options, package]
            subprocess.run(command, env=OUTER_ENVIRONMENT, capture_output=True)
    if not (folder / "bin" / program).exists():
        pytest.skip(f"{package} is needed, or micromamba to install it")
    return str(folder / "bin")


def put_on_path(monkeypatch, program, package):
    """The machine's own or conda-forge's, without the other programs of its folder."""
    found = shutil.which(program, path=OUTER_ENVIRONMENT["PATH"])
    found = found or os.path.join(from_conda_forge(program, package), program)
    folder = Path.home() / f"{program}-bin"
    folder.mkdir()
    (folder / program).write_text(f'#!/bin/sh\nexec {shlex.quote(found)} "$@"\n')
    (folder / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
