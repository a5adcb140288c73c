"""`index` with a process for each project."""

import signal
import subprocess
import sys

import pytest

from hindmark.catch_up import workers
from tests.support.stuck_git import StuckGit
from tests.support.transcript import Transcript
from tests.support.warm import wait_until
from tests.support.world import Repo

pytestmark = pytest.mark.slow
INDEX = """
from hindmark.catch_up import workers
from hindmark.cli import main
workers._WORTH_A_PROCESS = 1
main.run(["index"])
"""


@pytest.fixture
def repos(tmp_path):
    made = [Repo.create(tmp_path / name) for name in ("shop", "blog")]
    for repo in made:
        Transcript(repo.path).prompt(f"Rename the {repo.path.name} module")
    return made


def test_each_project_is_read_by_its_worker(repos, monkeypatch):
    monkeypatch.setattr(workers, "_WORTH_A_PROCESS", 1)
    monkeypatch.delattr(workers, "_here")
    repos[0].run("index")
    assert all(f"Rename the {repo.path.name} module" in repo.run("log") for repo in repos)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_workers_and_their_gits(repos, monkeypatch, number):
    git, command = StuckGit(monkeypatch), [sys.executable, "-c", INDEX]
    with git.at("fast-import"), subprocess.Popen(command, cwd=repos[0].path) as indexing:
        wait_until(lambda: git.calls == 2)
        indexing.send_signal(number)
        indexing.wait(20)
