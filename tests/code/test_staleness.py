import os
from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark.code import anchors, signatures, sources, staleness
from hindmark.code.anchor import Anchor
from tests.support.world import Repo

FILE, TOTAL, DISCOUNT = "shop/cart.py", "shop/cart.py::total", "shop/cart.py::apply_discount"


def anchored(root, *names):
    """A function that gives each anchor's state, reason and path as they are when it is called."""
    made = [anchors.make(str(root), name) for name in names]
    return lambda where=root: [verdict[:3] for verdict in staleness.check_all(str(where), made)]


def test_an_edit_marks_only_what_it_touches(repo, root, cart):
    check = anchored(root, FILE, TOTAL, DISCOUNT)
    repo.write(FILE, "# The cart.\n" + cart.replace("    ", "\t").replace("\n", "\r\n"))
    assert check() == [("fresh", "", FILE)] * 3
    repo.write(FILE, cart.replace("sum(", "max("))
    assert check() == [
        ("changed", "shop/cart.py has changed since", FILE),
        ("changed", "Cart.total in shop/cart.py has changed since", FILE),
        ("fresh", "", FILE),
    ]


def test_a_verdict_carries_the_signature_that_a_hook_compares(root):
    verdict = staleness.check(root, anchors.make(root, FILE))
    assert (verdict.signature, verdict.is_stale) == (signatures.signature(root, FILE), False)


def test_what_vanishes_is_gone(repo, root, cart):
    check = anchored(root, FILE, TOTAL)
    repo.write(FILE, cart.replace("def total", "def gross"))
    assert check()[1] == ("gone", "Cart.total is gone from shop/cart.py", FILE)
    (repo.path / FILE).unlink()
    assert check() == [("gone", "shop/cart.py is gone", FILE)] * 2
    repo.commit("Drop the cart")
    assert check() == [("gone", "shop/cart.py is gone", FILE)] * 2
    assert staleness.check(root, anchors.make(root, FILE))[:2] == (
        "unknown",
        f"{FILE} does not exist",
    )


@pytest.mark.parametrize("stage", ["untracked", "staged", "committed"])
@pytest.mark.parametrize("is_edited", [False, True])
def test_a_moved_file_is_followed(repo, root, cart, stage, is_edited):
    check, moved = anchored(root, FILE, TOTAL, DISCOUNT), "boutique/panier é.py"
    (repo.path / FILE).unlink()
    repo.write(moved, cart.replace("code.amount", "1") if is_edited else cart)
    if stage == "staged":
        repo.git("add", "--all")
    if stage == "committed":
        repo.commit("Move the cart")
    edited = "changed" if is_edited else "fresh"
    assert [(state, path) for state, _, path in check()] == [
        (edited, moved),
        ("fresh", moved),
        (edited, moved),
    ]


def test_a_file_is_followed_through_several_moves_without_its_commit(repo, root, cart):
    anchor = replace(anchors.make(root, FILE), commit="f" * 40)
    for old, new in [(FILE, "a.py"), ("a.py", "b.py")]:
        repo.git("mv", old, new)
        repo.commit("Move")
    (repo.path / "b.py").rename(repo.path / "c.py")
    assert staleness.check(root, anchor)[:3] == ("fresh", "", "c.py")


def test_a_symbol_is_followed_to_another_file_only_if_unchanged(repo, root, cart):
    check = anchored(root, DISCOUNT)
    rest, keyword, discount = cart.partition("def apply")
    repo.write(FILE, rest)
    repo.write("shop/offers.py", "import math\n" + keyword + discount)
    assert check() == [("fresh", "", "shop/offers.py")]
    repo.write("shop/offers.py", keyword + discount.replace(" - ", " + "))
    assert check()[0][0] == "gone"


def test_renewing_follows_a_move_and_accepts_the_edit(repo, root, cart):
    total, discount = anchors.make(root, TOTAL), anchors.make(root, DISCOUNT)
    (repo.path / FILE).unlink()
    repo.write("basket.py", cart.replace("sum(", "max(").replace("apply_", "use_"))
    assert staleness.renewed(root, total) == anchors.make(root, "basket.py::total")
    assert staleness.renewed(root, discount) is None


def test_a_copy_that_was_always_there_is_not_a_move(repo, root, cart):
    repo.commit("Copy", {"old/cart.py": cart})
    check = anchored(root, FILE, TOTAL)
    (repo.path / FILE).unlink()
    assert check() == [("gone", "shop/cart.py is gone", FILE)] * 2


@pytest.mark.parametrize("kind", ["no git", "no commits"])
def test_checks_work_without_history(tmp_path, cart, kind):
    folder = tmp_path / "new"
    repo = Repo(folder) if kind == "no git" else Repo.create(folder, commit=False)
    repo.write(FILE, cart)
    check = anchored(folder, FILE, TOTAL)
    (folder / FILE).rename(folder / "basket.py")
    assert check() == [("fresh", "", "basket.py")] * 2


def test_a_shallow_clone_follows_a_move_that_it_cannot_see(repo, root, tmp_path):
    check = anchored(root, FILE, TOTAL)
    repo.git("mv", FILE, "basket.py")
    repo.commit("Move")
    repo.git("clone", "--depth=1", f"file://{root}", str(tmp_path / "shallow"))
    assert check(tmp_path / "shallow") == [("fresh", "", "basket.py")] * 2


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.write_bytes(b"\x89PNG\0\0\1"), "is binary"),
        (lambda path: path.write_text("# Code generated by x. DO NOT EDIT.\n"), "is generated"),
        (lambda path: path.write_text("#" * (sources.MAX_BYTES + 1)), "is too large to check"),
        (lambda path: path.write_text("class Cart:\n def total(self:\n  )) ="), "does not parse"),
        (
            lambda path: path.symlink_to(path.parents[2] / "outside.py"),
            "is reached through a symlink",
        ),
        (os.mkfifo, "is not a regular file"),
        (os.mkdir, "is a folder"),
    ],
)
def test_a_file_that_cannot_be_judged_is_unknown(repo, root, cart, spoil, reason):
    check = anchored(root, FILE, TOTAL)
    (repo.path / FILE).rename(repo.path.parent / "outside.py")
    spoil(repo.path / FILE)
    assert check() == [("unknown", f"{FILE} {reason}", FILE)] * 2
    assert anchored(root, TOTAL)()[0][0] == "unknown"


def test_a_symlinked_folder_is_not_entered(repo, root, tmp_path):
    check = anchored(root, FILE)
    (repo.path / "shop").rename(tmp_path / "outside")
    (repo.path / "shop").symlink_to(tmp_path / "outside")
    assert check() == [("unknown", f"{FILE} is reached through a symlink", FILE)]


def test_a_syntax_error_elsewhere_does_not_hide_a_symbol(repo, root, cart):
    check = anchored(root, TOTAL)
    repo.write(FILE, cart + "\ndef broken(:\n")
    assert check() == [("fresh", "", FILE)]


@pytest.mark.parametrize(
    "change",
    [
        *(
            {"path": p}
            for p in ("../shop/shop/cart.py", "/etc/hostname", ".git/config", ".GIT/HEAD")
        ),
        *({"path": p} for p in ("", "a\0b", "\ud800", "a" * 300, "a\\..\\b", None, ["a"])),
        *({"symbol": symbol} for symbol in ("", 3, "a\nb")),
        *({"fingerprint": fingerprint} for fingerprint in ("2:0123456789abcdef", "1:x", 7, None)),
    ],
    ids=ascii,
)
def test_a_malformed_anchor_is_unknown(root, change):
    stored = asdict(anchors.make(root, FILE)) | change
    assert staleness.check(root, Anchor.parse(stored)).state == "unknown"


@given(path=st.text("a./\\-:*\n", max_size=8), symbol=st.none() | st.text(max_size=4))
def test_no_anchor_from_a_teammate_is_a_crash(root, path, symbol):
    anchor = {"path": path, "symbol": symbol, "fingerprint": "1:" + "0" * 16, "commit": path}
    verdicts = staleness.check_all(root, [*map(Anchor.parse, (anchor, path, None))])
    assert verdicts[0].state in ("gone", "unknown")
    assert [verdict.state for verdict in verdicts[1:]] == ["unknown"] * 2
