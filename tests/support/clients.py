"""The real clients, pinned, installed from npm into the checkout's .tools folder."""

import os
import shutil
import subprocess

import pytest

from hindmark import files
from tests.support.world import OUTER_ENVIRONMENT, ROOT

CLAUDE = "@anthropic-ai/claude-code@2.1.358"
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
    with files.Lock(str(folder / "lock"), patience=600):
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
