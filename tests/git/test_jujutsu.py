"""Workspaces of the real jj."""

import subprocess

import pytest

from tests.support import clients
from tests.support.world import Repo, faults

pytestmark = pytest.mark.slow


@pytest.fixture
def jj(monkeypatch):
    clients.put_on_path(monkeypatch, "jj", "jujutsu")
    return lambda place, *words: subprocess.run(["jj", *words], cwd=place.path, check=True)


@pytest.mark.parametrize("place", ["../second", "second"])
@pytest.mark.parametrize("form", ["--colocate", "--no-colocate"])
def test_a_workspace_shares_its_repositorys_memory(form, place, jj, tmp_path):
    first = Repo(tmp_path / "shop")
    first.write("src/tax.py", "RATE = 20\n")
    jj(first, "git", "init", form)
    jj(first, "commit", "-m", "Add tax")
    Repo(first.path / "src").remember("Prices are in cents", "--kind", "decision")
    jj(first, "workspace", "add", place)
    second = Repo((first.path / place).resolve())
    assert "Prices are in cents" in second.session().start()
    Repo(second.path / "src").remember("Rates are in percent", "--about", "tax.py")
    session = second.session()
    session.prompt("Add the low rate for books")
    session.edit("src/low.py", "RATE = 7\n")
    jj(second, "commit", "-m", "Add the low rate")
    session.answer("Added it.")
    second.run("index")
    assert "uncommitted" not in second.session().start()
    assert "Rates are in percent" in first.texts() and "src/low.py" in first.run("log")
    assert "Add the low rate" in second.run("why", "src/low.py")
    assert ([row["name"] for row in first.json("projects")["items"]], faults()) == (["shop"], [])


def test_a_committed_folder_cannot_pose_as_another_repositorys_workspace(jj, repo, tmp_path):
    jj(repo, "git", "init", "--colocate")
    repo.remember("Prices are in cents", "--kind", "lesson")
    stranger = Repo.create(tmp_path / "stranger")
    stranger.write("sub/.jj/repo", str(repo.path / ".jj/repo"))
    assert Repo(stranger.path / "sub").texts() == []


def test_a_workspace_of_an_excluded_repository_is_excluded(jj, repo, home):
    jj(repo, "git", "init", "--colocate")
    jj(repo, "workspace", "add", "../second")
    Repo(home).write(".config/hindmark/config.toml", f'excluded = ["{repo.path}"]\n')
    assert "turned off" in Repo(repo.path.parent / "second").attempt("remember", "No").err
