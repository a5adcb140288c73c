import os
import subprocess
import sys

import pytest

from hindmark.code import graph, neighbours
from tests.support.world import Repo

# Each project's files, and the edges between them.
PROJECTS = {
    "python": (
        {
            "src/shop/__init__.py": "",
            "src/shop/cart.py": "import json\nfrom . import tax\nfrom .db.seed import run",
            "src/shop/tax.py": "def f():\n    from shop import VERSION",
            "src/shop/json.py": "",
            "src/shop/db/seed.py": "from ..tax import *\nfrom ...... import x",
            "tests/test_cart.py": "import shop.cart as c, helpers\n# import shop.tax",
            "tests/helpers.py": "",
        },
        {
            "src/shop/cart.py": ["src/shop/db/seed.py", "src/shop/tax.py"],
            "src/shop/tax.py": ["src/shop/__init__.py"],
            "src/shop/db/seed.py": ["src/shop/tax.py"],
            "tests/test_cart.py": ["src/shop/cart.py", "tests/helpers.py"],
        },
    ),
    "javascript": (
        {
            "base.json": '{"compilerOptions": {"baseUrl": "web", // why\n"paths": {"@/*": ["lib/*"],}}}',
            "web/tsconfig.json": '{"extends": ["../base", "./tsconfig.json"]}',
            "web/app.tsx": "import a from '@/tax'\nexport * from './ui'\nimport 'react'\nimport './a.css'",
            "web/a.css": "",
            "web/lib/tax.ts": "import {b} from './rate.js'\nconst c = import('@shop/db')",
            "web/lib/rate.ts": "import x = require('ui')",
            "web/ui/index.jsx": "require('../lib/rate'); log('../app'); require('../../../up')",
            "db/package.json": '{"name": "@shop/db", "main": "dist/index.js"}',
            "db/src/index.ts": "",
            "odd/package.json": "[",
        },
        {
            "web/app.tsx": ["web/a.css", "web/lib/tax.ts", "web/ui/index.jsx"],
            "web/lib/tax.ts": ["db/src/index.ts", "web/lib/rate.ts"],
            "web/lib/rate.ts": ["web/ui/index.jsx"],
            "web/ui/index.jsx": ["web/lib/rate.ts"],
        },
    ),
    "go": (
        {
            "go.mod": "module example.com/shop\n",
            "main.go": 'package main\nimport ("fmt"; c "example.com/shop/cart")\nvar x = c.New()',
            "cart/cart.go": "package cart\nfunc New() int { return rate }",
            "cart/tax.go": "package cart\nconst rate = 1",
            "cart/other.go": "package cart\nfunc Other(rate int) int { return rate }",
            "cart/cart_test.go": 'package cart_test\nimport "example.com/shop/cart"\nvar x = cart.New',
        },
        {
            "main.go": ["cart/cart.go"],
            "cart/cart.go": ["cart/tax.go"],
            "cart/cart_test.go": ["cart/cart.go"],
        },
    ),
    "rust": (
        {
            "Cargo.toml": '[package]\nname = "my-shop"\n',
            "src/lib.rs": "pub mod cart; mod db; use std::fmt;",
            "src/cart.rs": "mod tax; use crate::{db::Row, Error};\nmod tests { use super::*; }",
            "src/cart/tax.rs": "use super::Cart; fn f() { crate::db::open(); }",
            "src/db/mod.rs": "",
            "tests/buy.rs": "use my_shop::cart::Cart as C;",
        },
        {
            "src/lib.rs": ["src/cart.rs", "src/db/mod.rs"],
            "src/cart.rs": ["src/cart/tax.rs", "src/db/mod.rs", "src/lib.rs"],
            "src/cart/tax.rs": ["src/cart.rs", "src/db/mod.rs"],
            "tests/buy.rs": ["src/cart.rs"],
        },
    ),
    "java": (
        {
            "main/Cart.java": "package shop; import db.*; import java.util.List; class Cart { Row r; }",
            "main/Row.java": "package db; import static shop.Tax.RATE; public class Row {}",
            "main/Unused.java": "package db; class Unused {}",
            "main/Tax.java": "package shop; public class Tax {}",
            "test/CartTest.java": "package shop; class CartTest { Cart c; int r = Tax.rate(); }",
        },
        {
            "main/Cart.java": ["main/Row.java"],
            "main/Row.java": ["main/Tax.java"],
            "test/CartTest.java": ["main/Cart.java", "main/Tax.java"],
        },
    ),
}


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache" / "graph.db"


def edges(repo, cache):
    return {
        path: used for path, used in graph.update(str(repo.path), str(cache)).uses.items() if used
    }


@pytest.mark.parametrize("language", PROJECTS)
def test_imports_resolve_to_files(repo, cache, language):
    contents, expected = PROJECTS[language]
    repo.commit("Add", contents)
    assert edges(repo, cache) == expected
    assert edges(repo, cache) == expected  # from the cache


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_only_new_content_is_parsed(tmp_path, cache, object_format):
    repo = Repo.create(tmp_path / "shop", f"--object-format={object_format}")
    repo.commit("Add", {"a.py": "import b", "b.py": "import c"})
    update = lambda: graph.update(str(repo.path), str(cache))  # noqa: E731
    assert [update().parsed, update().parsed] == [2, 0]
    repo.write("c.py", "import a")
    (repo.path / "b.py").rename(repo.path / "d.py")
    assert update()[1:] == ({"a.py": [], "c.py": ["a.py"], "d.py": ["c.py"]}, 1)
    repo.commit("Change")
    assert update().parsed == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[:4500],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data.replace(b'["b"]', b'["z"]'),
    ],
)
def test_a_damaged_cache_is_rebuilt_for_its_owner_alone(repo, cache, damage):
    repo.commit("Add", {"a.py": "import b", "b.py": ""})
    edges(repo, cache)
    cache.write_bytes(damage(cache.read_bytes()))
    assert edges(repo, cache) == {"a.py": ["b.py"]}
    assert graph.update(str(repo.path), str(cache)).parsed == 0
    assert {path.stat().st_mode & 0o077 for path in [cache.parent, *cache.parent.iterdir()]} == {0}


def test_processes_can_build_at_once(repo, cache):
    repo.commit("Add", {f"m{n}.py": f"import m{n + 1}" for n in range(50)})
    code = "import sys; from hindmark.code import graph; print(graph.update(*sys.argv[1:]).uses['m0.py'])"
    command = [sys.executable, "-c", code, repo.path, cache]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [process.communicate()[0] for process in running] == ["['m1.py']\n"] * 3
    assert graph.update(str(repo.path), str(cache)).parsed == 0


@pytest.mark.parametrize("kind", ["git", "no commits", "no git"])
def test_odd_files_are_passed_over(tmp_path, cache, kind):
    folder = tmp_path / "shop"
    repo = Repo(folder) if kind == "no git" else Repo.create(folder, commit=kind == "git")
    repo.write("é.py", "import a\ndef broken(:")
    repo.write("a.py", "\0import é")
    (tmp_path / "outside.py").write_text("import a")
    (folder / "link.py").symlink_to(tmp_path / "outside.py")
    os.mkfifo(folder / "pipe.py")
    assert edges(repo, cache) == {"é.py": ["a.py"]}
    assert neighbours.related(str(folder), "a.py", str(cache)) == [
        ("é.py", "uses a.py", ("dependent",))
    ]


def test_related_files_come_with_reasons_best_first(repo, cache):
    repo.commit(
        "Add",
        {
            "shop/cart.py": "from shop import tax",
            "shop/tax.py": "",
            "shop/api.py": "from shop import cart, tax",
            "admin/cart.py": "",
            "tests/test_cart.py": "from shop import cart",
            "tests/test_buying.py": "from shop import api, cart, tax",
        },
    )
    for n in range(3):
        repo.commit("Edit", {"shop/cart.py": f"from shop import tax # {n}", "docs/cart.md": f"{n}"})
    related = lambda path: [r[:2] for r in neighbours.related(str(repo.path), path, str(cache))]  # noqa: E731
    assert related("shop/cart.py") == [
        ("tests/test_cart.py", "tests cart.py"),
        ("shop/api.py", "uses cart.py"),
        ("docs/cart.md", "changed with cart.py in 3 of 4 commits"),
        ("shop/tax.py", "used by cart.py"),
        ("tests/test_buying.py", "a test that uses cart.py"),
    ]
    assert related("tests/test_cart.py") == [("shop/cart.py", "tested by test_cart.py")]
    assert related("admin/cart.py") == []
    repo.git("mv", "docs/cart.md", "cart.md")
    assert related("cart.md") == [("shop/cart.py", "changed with cart.md in 3 of 3 commits")]
