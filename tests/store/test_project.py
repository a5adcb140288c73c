"""Which project, and which of its threads, a folder belongs to."""

import pytest

from tests.support.world import Repo


def test_subfolders_symlinks_and_worktrees_share_a_project_but_a_namesake_does_not(repo, tmp_path):
    repo.remember("Round half to even", "--scope", "project")
    repo.write("src/a.py")
    (tmp_path / "link").symlink_to(repo.path / "src")
    for place in (Repo(repo.path / "src"), Repo(tmp_path / "link"), repo.worktree("side")):
        assert place.texts() == ["Round half to even"]
    assert Repo.create(tmp_path / "two/shop").texts("--all") == []


def test_a_submodule_is_its_own_project(repo, tmp_path):
    repo.git("submodule", "add", "--quiet", str(Repo.create(tmp_path / "lib").path))
    Repo(repo.path / "lib").remember("Of the library", "--scope", "project")
    assert repo.texts("--all") == []


def test_memory_moves_with_the_repository(repo, tmp_path):
    repo.remember("Round half to even")
    assert Repo(repo.path.rename(tmp_path / "store")).texts() == ["Round half to even"]


def test_a_plain_folder_has_memory_and_keeps_it_after_git_init(tmp_path):
    folder = Repo(tmp_path / "sketch")
    folder.path.mkdir()
    folder.remember("Round half to even")
    assert list(folder.path.iterdir()) == []
    folder.git("init", "--quiet")
    folder.run("config", "set", "private", "true")
    assert folder.texts() == ["Round half to even"]
    assert folder.json("status")["thread"] == "main"


@pytest.mark.slow
def test_any_legal_branch_name_has_its_own_thread(repo):
    names = [
        "feat/a/b",
        "Feat-A",
        "feat-a",
        "表/é",
        "it's\"$(x)`;%",
        "trunk",
        "t-1",
        "@",
        "x" * 240,
    ]
    for name in names:
        repo.git("update-ref", f"refs/heads/{name}", "HEAD")
        repo.git("symbolic-ref", "HEAD", f"refs/heads/{name}")
        assert repo.json("remember", f"On {name}")["thread"] == name
    repo.git("pack-refs", "--all")
    for name in names:
        assert repo.texts("--thread", name) == [f"On {name}"]


def test_a_branch_name_that_is_not_utf8_works(repo):
    repo.git("checkout", "-qb", "caf\udce9")
    repo.session().prompt("Add VAT to the invoice totals")
    repo.remember("Round half to even")
    assert "Round half to even" in repo.session().start()
    assert repo.texts("--thread", "main") == []


def test_a_detached_head_does_not_write_on_the_branch(repo):
    repo.git("checkout", "--detach")
    repo.remember("Only looking")
    repo.git("checkout", "main")
    assert repo.texts() == []


def test_work_during_a_rebase_stays_on_its_branch(repo):
    repo.git("checkout", "-qb", "feat/tax")
    repo.commit("Tax", {"tax.py": ""})
    repo.git("-c", "sequence.editor=echo break >>", "rebase", "--interactive", "main")
    assert repo.git("branch", "--show-current") == ""
    assert repo.json("remember", "Mid-rebase")["thread"] == "feat/tax"


@pytest.mark.parametrize("variable", ["GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"])
def test_run_from_a_git_hook_sealing_still_goes_to_the_ledger(repo, monkeypatch, variable):
    objects = repo.git("count-objects")
    with monkeypatch.context() as patch:
        patch.setenv(variable, str(repo.path / ".git/objects"))
        repo.remember("Round half to even")
    (repo.store / "journal.db").unlink()
    assert (repo.texts(), repo.git("count-objects")) == (["Round half to even"], objects)
