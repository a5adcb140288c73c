"""A really full disk and a really read-only one. Each test runs itself again where it can mount."""

import os
import subprocess
import sys

import pytest

from tests.support import clients
from tests.support.health import assert_whole
from tests.support.transcript import Transcript
from tests.support.world import OUTER_ENVIRONMENT, ROOT, Repo

pytestmark = pytest.mark.slow

_UNSHARE = ["unshare", "-m" if os.geteuid() == 0 else "-rm"]


def test_in_a_mount_namespace():
    try:
        subprocess.run([*_UNSHARE, "true"], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        clients.lacking("a small disk needs `unshare` and mount namespaces")
    done = subprocess.run(
        [*_UNSHARE, sys.executable, "-m", "pytest", "-o", "python_functions=inside_*", __file__],
        cwd=ROOT,
        env=OUTER_ENVIRONMENT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


@pytest.fixture
def mount():
    mounted = []

    def run(folder, *options):
        subprocess.run(["mount", *map(str, options), folder], check=True)
        mounted.append(folder)

    yield run
    for folder in set(mounted):
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, leaving):
    free = os.statvfs(disk)
    (disk / "filler").write_bytes(bytes(max(free.f_bavail * free.f_frsize - leaving, 0)))


def assert_clear(result, cause):
    assert result.status == 1 and cause in result.err and result.err.count("\n") <= 2, result.err


@pytest.mark.parametrize("leaving", [0, 36_000, 100_000])
def inside_a_full_disk_refuses_clearly_and_loses_nothing(tmp_path, mount, leaving):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount(disk, "-t", "tmpfs", "-o", "size=4m", "tmpfs")
    repo, kept, refused = Repo.create(disk / "shop"), ["Before"], []
    repo.remember("Before")
    fill(disk, leaving)

    while len(refused) < 2:
        text = f"Note {len(kept) + len(refused)} " + "long " * 1000 + "end"
        result = repo.attempt("remember", text)
        (refused if result.status else kept).append(text)
    assert_clear(result, "disk is full")
    repo.session(strict=False).prompt("Asked while the disk was full")
    (disk / "filler").unlink()

    assert_whole(repo, kept, possible=refused)
    assert repo.run("log").count("Asked while the disk was full") == 1


def inside_a_read_only_home_leaves_a_project_its_memory(repo, home, mount):
    repo.remember("Before")
    repo.remember("Mine everywhere", "--scope", "user", "--kind", "lesson")
    Transcript(repo.path).prompt("Round the invoice totals")
    repo.run("index")
    mount(home, "--bind", home)
    mount(home, "-o", "remount,bind,ro")

    repo.remember("Meanwhile")
    session = repo.session()
    briefing = session.start()
    session.prompt("Asked while the home was read-only")
    assert "Meanwhile" in briefing and "Mine everywhere" in briefing
    assert_clear(repo.attempt("remember", "Refused", "--scope", "user"), "ead-only")
    mount(home, "-o", "remount,bind,rw")

    assert_whole(repo, ["Before", "Mine everywhere", "Meanwhile"])
    assert repo.run("log").count("Asked while the home was read-only") == 1


def inside_a_read_only_repository_keeps_steps_for_later(repo, mount):
    repo.remember("Before")
    mount(repo.path, "--bind", repo.path)
    mount(repo.path, "-o", "remount,bind,ro")

    repo.session(strict=False).prompt("Asked while it was read-only")
    assert_clear(repo.attempt("remember", "Refused"), "ead-only")
    assert repo.texts() == ["Before"] and "Before" in repo.run("brief")
    mount(repo.path, "-o", "remount,bind,rw")

    assert_whole(repo, ["Before"])
    assert repo.run("log").count("Asked while it was read-only") == 1


@pytest.mark.parametrize("named", ["shop", "*"])
def inside_a_project_is_excluded_by_another_spelling_of_its_folder(tmp_path, mount, named):
    repo = Repo.create(tmp_path / "Clients" / "shop")
    (tmp_path / "clients").mkdir()
    mount(tmp_path / "clients", "--bind", tmp_path / "Clients")  # as it is on macOS
    repo.run("config", "set", "excluded", f"{tmp_path}/clients/{named}", "--scope", "user")
    assert_clear(repo.attempt("remember", "Refused"), "turned off")
