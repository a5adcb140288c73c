import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark.code import sources
from hindmark.code.outlines import Outline

SAME = [
    ("py", "def f(a,b):\n\treturn a+b", "def f(\n    a,\n    b,  # why\n):\n    return (\n  a + b\n)\n"),
    ("py", "x = 'it\\'s'; y = u'a'", 'x = "it\'s"\ny = "a"'),
    ("py", "def f():\n  '''One two\n  three.'''", 'def f():\n    """\n    One\n    two three.\n    """'),
    ("py", "x = 'a' f'{b!r}' 'c'", 'x = f"a{b!r}c"'),
    ("py", "a, b = c, d", "(a, b) = (\n c,\n d,\n)"),
    ("py", "from a import b, \\\n c", "from a import (b, c,)"),
    ("py", "with a as b, c as d: pass", "with (\n a as b,\n c as d,\n):\n  pass"),
    ("py", "class A(): x = 0XFF + 1. + .5E+3", "class A:\n  x = 0xff + 1.0 + 0.5e3"),
    ("py", "x = a + (b * c)", "x = a + b * c"),
    ("py", "f((x for x in y))", "f(x for x in y)"),
    ("js", "const f = x => new A\nf('a')", 'const f = (x) => new A();\nf("a",);'),
    ("js", "a = {'b': 1.50, c: [1,2]} /* why */", "a = {\n b: 1.5,\n c: [1, 2,],\n};"),
    ("jsx", "a = <p id='x'>one two <b/></p>", 'a = (\n<p id="x">\n one\n two{" "}\n<b />\n</p>\n);'),
    ("ts", "type A = 'a'|'b'; type B = {a: 1, b: 2}", 'type A =\n | "a"\n | "b"\ntype B = {\na: 1;\nb: 2;\n}'),
    ("go", "package a\nfunc f(){g(1,2);h()}", "package a\n\n// Why.\nfunc f() {\n\tg(\n1,\n2,\n)\n\th()\n}\n"),
    ("rs", "fn f(){match a{A=>{g()} B=>h()}}", "/// Why.\nfn f() {\n match a {\n A => g(),\n B => h(),\n }\n}"),
    ("java", "class A{int[] a=(new int[]{1,});}", "class A {\n/** Why. */\nint[] a = new int[] {1};\n}"),
    ("json", '{"a":[1,2]}', '{\n  "a": [1, 2]\n}\n'),
    ("md", "One two\nthree", "One  two three\n\n"),
    ("yml", "a:\n- b\nc:\n  d: 1", "a:\n    - b\n\nc:\n    d: 1\n"),
]  # fmt: skip
DIFFERENT = [
    ("py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"),
    ("py", "x = (a + b) * c", "x = a + b * c"),
    ("py", "x = (a or b).c", "x = a or b.c"),
    ("py", "x = (await a).b", "x = await a.b"),
    ("py", "x = (a,)", "x = (a)"),
    ("py", "x[a,]", "x[a]"),
    ("py", "f((a, b))", "f(a, b)"),
    ("py", "x = 'a b'", "x = 'a  b'"),
    ("py", "x = 'a'", "x = b'a'"),
    ("py", "x = '\\n'", "x = r'\\n'"),
    ("py", "x = '{a}'", "x = f'{a}'"),
    ("py", "x = '# a'", "x = '# b'"),
    ("py", "x = 1", "x = 1.0"),
    ("py", "x = ['a', 'b']", "x = ['a' 'b']"),
    ("py", "@a\ndef f(): pass", "@b\ndef f(): pass"),
    ("js", "function f() { return\n a }", "function f() { return a }"),
    ("js", "for (a;;) {}", "for (;a;) {}"),
    ("js", "x = [a,,]", "x = [a,]"),
    ("js", "x = `a ${b} c`", "x = `a ${b}  c`"),
    ("js", "x = a - (b - c)", "x = a - b - c"),
    ("js", "x = 'a'", "x = a"),
    ("js", "if (a); b()", "if (a) b()"),
    ("ts", "type A = (B | C)[]", "type A = B | C[]"),
    ("go", "package a\nvar x = (*a).b", "package a\nvar x = *a.b"),
    ("go", 'package a\nvar x = "a b"', 'package a\nvar x = "a  b"'),
    ("rs", "fn f() { g() }", "fn f() { g(); }"),
    ("rs", "fn f() { (a.b)() }", "fn f() { a.b() }"),
    ("rs", "type A = (B,);", "type A = (B);"),
    ("rs", "fn f() { m!(a + b) }", "fn f() { m!(a - b) }"),
    ("rs", "macro_rules! m { ($($a:expr),*) => {} }", "macro_rules! m { ($($a:expr);*) => {} }"),
    ("java", "class A { int x = ((B) c).d; }", "class A { int x = (B) c.d; }"),
    ("txt", "a b", "ab"),
    ("yml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
]
# Teammates compare these with their own. If one changes, `fingerprints.VERSION` must too.
PUBLISHED = [
    ("py", "@a\ndef f(x):\n  'Doc.'\n  return (x + 1.0) * f'{x}', b'y'", "1:2fe8a79ea42dddae"),
    ("jsx", "export const f = (x) => { return <a b='c'>{x ? 1 : `d${x}`}</a> }", "1:67879531dc6251c9"),
    ("ts", "interface A { b: string | null }\nclass C<T> { d(): T { return e! } }", "1:d079820233e7602d"),
    ("go", 'package a\nfunc (c *C) F() int { for i := 0; i < 1; i++ { g("h") }; return -1 }',
     "1:58123162ced03f1e"),
    ("rs", "#[a]\nfn f(x: &str) -> u8 { match x { \"b\" => 1 + 2, _ => m!(x) } }", "1:81324169e4a23ab7"),
    ("java", 'class A { @B int f() { return g("h") ? 1 : 2; } }', "1:8ad76df029b8bf59"),
    ("md", "# Café\n\nOne, two.", "1:b08a466ed8ebfadc"),
]  # fmt: skip


def fingerprint(extension, text):
    outline = Outline(f"a.{extension}", text)
    assert not outline.is_broken
    return outline.fingerprint


@pytest.mark.parametrize(("extension", "before", "after"), SAME)
def test_formatting_does_not_count(extension, before, after):
    assert fingerprint(extension, before) == fingerprint(extension, after)


@pytest.mark.parametrize(("extension", "before", "after"), DIFFERENT)
def test_meaning_counts(extension, before, after):
    assert fingerprint(extension, before) != fingerprint(extension, after)


@pytest.mark.parametrize(("extension", "text", "expected"), PUBLISHED)
def test_fingerprints_never_drift(extension, text, expected):
    assert fingerprint(extension, text) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_do_not_count(encoding, line_end):
    text = 'def f():\n    return """café\n    crème"""\n'
    assert sources.as_text("a.py", text.replace("\n", line_end).encode(encoding)) == text


def test_a_very_long_chain_of_operators_is_read():
    chain = "x = " + " + ".join(["a"] * 3000)
    assert fingerprint("py", chain) != fingerprint("py", chain + " + a")


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "1", "'s'"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["({}) + ({})", "({}) * ({})", "({}) ** ({})", "-({})", "not ({})", "({}) < ({})",
             "({}) or ({})", "({})({})", "({})[{}]", "({}).b", "(({}), ({}))", "lambda: ({})"]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)  # fmt: skip


@given(EXPRESSIONS)
def test_only_parentheses_that_python_needs_count(expression):
    code = f"x = {expression}"
    for respelled in (ast.unparse(ast.parse(code)), code.replace("(", "(\n  ")):
        assert fingerprint("py", code) == fingerprint("py", respelled)
