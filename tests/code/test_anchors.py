import json
import re
import subprocess
import sys
from dataclasses import asdict

import pytest

from hindmark.code import anchors, mentions, signatures
from hindmark.code.anchor import Anchor
from hindmark.errors import HindmarkError


def test_an_anchor_is_plain_json_and_holds_no_content(repo, root):
    anchor = anchors.make(root, f"{root}/shop/cart.py::total")
    stored = json.loads(json.dumps(asdict(anchor)))
    assert Anchor.parse(stored) == anchor
    assert re.fullmatch("1:[0-9a-f]{16}", stored.pop("fingerprint"))
    head = repo.git("rev-parse", "HEAD")
    assert stored == {"path": "shop/cart.py", "symbol": "Cart.total", "commit": head}


@pytest.mark.parametrize(
    ("named", "message", "hint"),
    [
        ("shop/cart.py::totl", "shop/cart.py has no symbol totl", "did you mean Cart.total?"),
        ("shop/cart.py::zzz", "shop/cart.py has no symbol zzz", "it has TAX_RATE, Cart, "),
        ("shop/carts.py", "shop/carts.py does not exist", "did you mean shop/cart.py?"),
        ("two.py::f", "two.py has more than one f", "name one of A.f, B.f"),
        ("README.md::f", "symbols are not read from files like README.md", "name the file alone"),
        ("../other.py", "../other.py is not a file of the project", "name one in "),
        (".git/config", ".git/config is not a file of the project", "name one in "),
    ],
)
def test_a_wrong_name_is_refused_with_a_hint(repo, root, named, message, hint):
    repo.write("two.py", "class A:\n def f(): pass\nclass B:\n def f(): pass\n")
    with pytest.raises(HindmarkError) as error:
        anchors.make(root, named)
    assert error.value.message == message
    assert error.value.hint.startswith(hint)


def test_an_ignored_file_is_never_fingerprinted_or_shown(repo, root):
    repo.commit("Ignore secrets", {".gitignore": ".env\n", ".env": "PIN=1234\n"})
    anchor = anchors.make(root, ".env")
    assert anchor.fingerprint is None
    assert anchors.text_now(root, anchor) is None
    assert mentions.anchors_in(root, "the PIN is in .env") == []


@pytest.mark.parametrize(
    ("name", "is_checked"),
    [
        *((name, False) for name in ("web/.env.local", ".env.js", "prod.env", "k8s/Secrets.yaml")),
        *((name, False) for name in ("credentials.json", ".htpasswd", ".docker/config.json")),
        *((name, True) for name in (".env.example", "secrets.sample.yaml", "secrets.py")),
    ],
)
def test_a_file_of_secrets_is_known_by_its_name_too(repo, root, name, is_checked):
    repo.write(name, "PIN=1234\n")
    anchor = anchors.make(root, name)
    assert bool(anchor.fingerprint) == bool(anchors.text_now(root, anchor)) == is_checked


def test_the_text_then_and_now_make_a_diff(repo, root, cart):
    anchor = anchors.make(root, "shop/cart.py::add")
    first = repo.git("rev-parse", "HEAD~")
    repo.commit("Rework", {"shop/cart.py": cart.replace("append", "add")})
    then = "    def add(self, item):\n        self.items.append(item)\n"
    assert anchors.text_then(root, anchor) == then
    assert anchors.text_now(root, anchor) == then.replace("append", "add")
    for commit in (first, "f" * 40, "--output=x"):
        assert anchors.text_then(root, Anchor.parse(asdict(anchor) | {"commit": commit})) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See shop/cart.py.", ["shop/cart.py"]),
        ("cart.py:12 and (README.md) disagree", ["shop/cart.py", "README.md"]),
        ("run `python ./shop/cart.py --all`", ["shop/cart.py"]),
        ("apply_discount in cart.py rounds down", ["shop/cart.py::apply_discount"]),
        ("Cart.total and TAX_RATE", ["shop/cart.py::Cart.total", "shop/cart.py::TAX_RATE"]),
        ("`total` is slow", ["shop/cart.py::Cart.total"]),
        ("never call total() twice", ["shop/cart.py::Cart.total"]),
        ("cart.apply_discount is pure", ["shop/cart.py::apply_discount"]),
        ("shop/cart.py::add", ["shop/cart.py::Cart.add"]),
        ("fetchPrices retries", ["web/util.ts::fetchPrices"]),
        ("load_all in web/util.py", ["web/util.py::load_all"]),
        ("see données/café.md", ["données/café.md"]),
        ("Add the total to the Cart, e.g. with Node.js and/or the total(s)", []),
        ("load_all is in two places, like util.py", []),
        ("merge into `main` first", []),
        ("https://example.com/shop/cart.py and ../shop/cart.py and os.path.total", []),
    ],
)
def test_a_text_anchors_only_to_what_it_clearly_names(repo, root, text, expected):
    repo.write("web/util.ts", "export const fetchPrices = async () => {}\n")
    repo.write("web/util.py", "def load_all(): pass\ndef main(): apply_discount()\n")
    repo.write("db/util.py", "def load_all(): pass\n")
    repo.write("données/café.md")
    assert [anchor.label for anchor in mentions.anchors_in(root, text)] == expected


@pytest.mark.parametrize(
    ("path", "code", "symbol"),
    [
        ("a.go", "package a\nfunc (c *Cart) netTotal() {}\n", "Cart.netTotal"),
        ("a.js", "class Cart {\n  netTotal (a) {\n  }\n}\n", "Cart.netTotal"),
        ("a.rs", "impl Cart {\n    pub fn netTotal() {}\n}\n", "Cart.netTotal"),
        ("A.java", "class Cart {\n  List<A> netTotal(int a) {}\n}\n", "Cart.netTotal"),
        ("a.ts", "class Cart {\n  private async netTotal(a: A): B {}\n}\n", "Cart.netTotal"),
    ],
)
def test_identifiers_are_found_in_every_language_even_outside_git(tmp_path, path, code, symbol):
    (tmp_path / path).write_text(code)
    [anchor] = mentions.anchors_in(str(tmp_path), "netTotal rounds down")
    assert anchor == anchors.make(str(tmp_path), f"{path}::{symbol}")


def test_a_signature_changes_with_the_file(repo, root):
    before = signatures.signature(root, "shop/cart.py")
    assert signatures.signature(root, "shop/cart.py") == before
    repo.write("shop/cart.py")
    assert signatures.signature(root, "shop/cart.py") not in (before, signatures.MISSING)
    assert signatures.signature(root, "../shop/shop/cart.py") == signatures.MISSING


@pytest.mark.parametrize(("module", "slow"), [("mentions", {"tree_sitter"})])
def test_slow_imports_wait_until_they_are_needed(module, slow):
    code = f"import sys; old = set(sys.modules); import hindmark.code.{module}"
    command = [sys.executable, "-c", code + "; print(*set(sys.modules) - old)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert f"hindmark.code.{module}" in loaded
    assert not slow & set(loaded)
