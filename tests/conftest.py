"""Every test gets its own home and a cleaned environment, whether it asks or not."""

import os
import signal
import sys
import time

import pytest
from hypothesis import HealthCheck, settings

from hindmark import clock
from tests.support import clients, warm
from tests.support.world import Repo, isolated_environment

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Under `nohup` or in the background these are ignored, and the processes of tests would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests spend a fifth of their time waiting."""
    return (os.cpu_count() or 1) + 1


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    for name in list(os.environ):
        if not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    for name, value in isolated_environment(folder).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "argv", ["pytest"])
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(autouse=True)
def still_ages(monkeypatch):
    """Nothing grows older while a test runs, so "just now" holds on a slow machine too."""
    began, ago = time.time_ns(), clock.ago
    monkeypatch.setattr(clock, "ago", lambda moment: ago(moment + (time.time_ns() - began) // 1000))


@pytest.fixture
def repo(tmp_path):
    """A repository with one commit, on main."""
    return Repo.create(tmp_path / "shop")


@pytest.fixture
def cold_hooks(home, monkeypatch):
    """Gives the number of hook processes that have done the work themselves."""
    Repo(home).write("site/sitecustomize.py", warm.COLD_COUNTER)
    monkeypatch.setenv("PYTHONPATH", str(home / "site"))
    return lambda: len((home / "cold").read_text()) if (home / "cold").exists() else 0


@pytest.fixture(scope="session")
def claude_executable():
    return clients.claude()


@pytest.fixture
def reftable_git(monkeypatch):
    monkeypatch.setenv("PATH", clients.git_with_reftable(), prepend=os.pathsep)


@pytest.fixture
def pwsh(monkeypatch):
    clients.put_on_path(monkeypatch, "pwsh", "powershell")
