import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark.code import fingerprints, imports
from hindmark.code.outlines import Outline

FILES = {
    "a.py": (
        "import os\nLIMIT: int = 3\nclass Cart:\n  MAX = 1\n  items = []\n  @property\n"
        "  def total(self):\n    x = 1\n    def add(): pass\nif os:\n  async def pay(): pass\n",
        "LIMIT constant, Cart class, Cart.MAX constant, Cart.total method, "
        "Cart.total.add function, pay function",
    ),
    "a.jsx": (
        "const fs = require('fs')\nexport const LIMIT = 3, View = () => <p/>\n"
        "export default class Cart { total() {} add = () => {} }\n"
        "exports.pay = function () {}\nconst api = { get() {}, put: () => 1, n: 1 }",
        "LIMIT constant, View function, Cart class, Cart.total method, Cart.add method, "
        "pay function, api constant, api.get function, api.put function",
    ),
    "a.tsx": (
        "export interface Item { price(): number }\ntype Id = string\nenum Kind { A }\n"
        "namespace Shop { export function pay() { return <p/> } }\n"
        "abstract class Cart { abstract total(): number }",
        "Item type, Item.price method, Id type, Kind type, Shop.pay function, Cart class, "
        "Cart.total method",
    ),
    "a.go": (
        "package a\nconst (\n A = iota\n B\n)\nvar (\n x, y int\n)\ntype Cart[T any] struct{}\n"
        "type Payer interface { Pay() }\nfunc (c *Cart[T]) Total() {}\nfunc New() {}",
        "A constant, B constant, x constant, y constant, Cart type, Payer type, Payer.Pay method, "
        "Cart.Total method, New function",
    ),
    "a.rs": (
        "const MAX: u8 = 1;\nstruct Cart<T>(T);\nimpl<T> Pay for Cart<T> { fn pay(&self) {} }\n"
        "trait Pay { fn pay(&self); }\nmod tax { pub fn rate() {} }\nmacro_rules! sum { () => {} }",
        "MAX constant, Cart type, Cart.pay method, Pay type, Pay.pay method, tax.rate function, "
        "sum function",
    ),
    "A.java": (
        "class Cart { static final int MAX = 1; int n; Cart() {} int total() { return n; }\n"
        "enum Kind { A; void f() {} } }",
        "Cart class, Cart.MAX constant, Cart.Cart method, Cart.total method, Cart.Kind type, "
        "Cart.Kind.A constant, Cart.Kind.f method",
    ),
}


@pytest.mark.parametrize("path", FILES)
def test_each_language_gives_qualified_names_and_kinds(path):
    text, expected = FILES[path]
    found = Outline(path, text).symbols.values()
    assert ", ".join(f"{symbol.name} {symbol.kind}" for symbol in found) == expected


def test_overloads_are_one_symbol_with_several_ranges():
    text = "class A {\n void f() {\n }\n void g() {}\n void f(int x) {}\n}\n"
    outline = Outline("A.java", text)
    assert outline.symbols["A.f"].ranges == [(2, 3), (5, 5)]
    assert [symbol.name for symbol in outline.at_lines(4, 4)] == ["A", "A.g"]
    edited = Outline("A.java", text.replace("int x", "long x"))
    assert edited.fingerprint_of("A.f") != outline.fingerprint_of("A.f")
    assert edited.fingerprint_of("A.g") == outline.fingerprint_of("A.g")


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("a.py", "@old\ndef f(): pass", "f"),
        ("a.ts", "class A {\n @old() f() {} }", "A.f"),
        ("a.ts", "@old export class A {}", "A"),
        ("a.rs", "#[old]\n/// Why.\nfn f() {}", "f"),
        ("A.java", "class A { @old void f() {} }", "A.f"),
        ("a.go", "package a\nconst (\n old = iota\n B\n)", "B"),
    ],
)
def test_what_stands_before_a_definition_is_part_of_it(path, text, name):
    before, after = Outline(path, text), Outline(path, text.replace("old", "newer"))
    assert before.fingerprint_of(name) != after.fingerprint_of(name)


def test_a_neighbour_in_the_same_declaration_is_not_part_of_it():
    before, after = (Outline("a.js", f"export const a = 1, b = {n}") for n in (2, 3))
    assert before.fingerprint_of("a") == after.fingerprint_of("a")


@given(
    st.sampled_from(list(FILES)),
    st.integers(0, 200),
    st.integers(0, 40),
    st.text("({['\"`\\\né", max_size=3),
)
def test_half_written_code_is_read_as_far_as_it_goes(path, start, length, typed):
    text = FILES[path][0]
    outline = Outline(path, text[:start] + typed + text[start + length :])
    for name in [None, *outline.symbols]:
        assert fingerprints.is_comparable(outline.fingerprint_of(name))
        assert outline.text_of(name).strip()
    assert all(
        isinstance(name, str) for name in imports.read_facts(outline.grammar, outline.text).imports
    )
