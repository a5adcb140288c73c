import pytest

from hindmark.code import authorship
from hindmark.errors import HindmarkError
from tests.support.world import Repo


def summary(root, named):
    answer = authorship.trace(str(root), named)
    return [(commit.subject, commit.path) for commit in answer.commits], answer.remark


def test_a_line_is_traced_across_renames_and_reindenting(repo, root, cart):
    repo.git("mv", "shop/cart.py", "café.py")
    repo.commit("Move")
    fix = repo.commit("Use max", {"café.py": cart.replace("sum(", "max(")})
    repo.commit("Reindent", {"café.py": cart.replace("sum(", "max(").replace("    ", "  ")})
    answer = authorship.trace(root, "café.py:6")
    time = int(repo.git("log", "-1", "--format=%at", fix))
    assert answer.commits == [
        (fix, "Use max", "Tester <tester@example.com>", time, "café.py", 1, 6, False)
    ]
    assert answer.symbols == ["Cart", "Cart.total"]
    assert summary(root, "café.py") == (
        [("Use max", "café.py"), ("Add the cart", "shop/cart.py")],
        "",
    )


def test_what_is_not_committed_is_said_to_be(repo, root, cart):
    repo.write("shop/cart.py", "import os\n" + cart)
    repo.write("new.py", "a\nb")
    added = [("Add the cart", "shop/cart.py")]
    assert summary(root, "shop/cart.py:1") == ([], "line 1 of shop/cart.py is not committed yet")
    assert summary(root, "shop/cart.py:2") == (added, "")
    assert summary(root, "shop/cart.py") == (added, "1 line of shop/cart.py is not committed yet")
    assert authorship.trace(root, "new.py")[3:] == ([], 2, "new.py is not committed yet")


def test_moved_and_deleted_files_keep_their_history(repo, root):
    added = [("Add the cart", "shop/cart.py")]
    (repo.path / "shop/cart.py").rename(repo.path / "basket.py")
    assert summary(root, "basket.py:1") == (added, "")
    repo.commit("Move")
    assert summary(root, "shop/cart.py:1") == (
        added,
        "shop/cart.py is gone; this is how it last stood",
    )
    assert summary(root, "never.py") == ([], "never.py does not exist")


@pytest.mark.parametrize("named", ["shop/cart.py:0", "shop/cart.py:14", "../x.py", ".git/HEAD:1"])
def test_a_place_that_cannot_exist_is_refused(root, named):
    with pytest.raises(HindmarkError, match=r"has no line|is not a file of the project"):
        authorship.trace(root, named)


def test_missing_history_is_explained(repo, root, tmp_path):
    repo.commit("Later")
    repo.git("clone", "--depth=1", f"file://{root}", str(tmp_path / "shallow"))
    assert summary(tmp_path / "shallow", "shop/cart.py")[1].startswith("this clone is shallow")
    Repo(tmp_path / "loose").write("a.py")
    assert summary(tmp_path / "loose", "a.py") == ([], "a.py is not in a git repository")
    Repo.create(tmp_path / "loose", commit=False)
    assert summary(tmp_path / "loose", "a.py") == ([], "a.py is not committed yet")


def test_a_global_list_of_revisions_to_ignore_need_not_exist(repo, root):
    repo.git("config", "--global", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    assert summary(root, "shop/cart.py:1") == ([("Add the cart", "shop/cart.py")], "")
