"""What one file says about its dependencies. It depends on the content alone, so it can be cached."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from hindmark.code import languages, symbols
from hindmark.code.languages import field, text_of

if TYPE_CHECKING:
    from tree_sitter import Node, Query

_SCRIPT = """
    (import_statement source: (string) @import)
    (export_statement source: (string) @import)
    (call_expression function: (import) arguments: (arguments . (string) @import))
    (call_expression function: (identifier) @callee (#eq? @callee "require")
        arguments: (arguments . (string) @import))
"""
_TYPED_SCRIPT = _SCRIPT + "(import_require_clause source: (string) @import)"
_QUERIES = {
    "python": "[(import_statement) (import_from_statement)] @import",
    "javascript": _SCRIPT,
    "typescript": _TYPED_SCRIPT,
    "tsx": _TYPED_SCRIPT,
    "go": """
        (package_clause (package_identifier) @package) (import_spec) @import
        [(identifier) (type_identifier) (qualified_type)] @name
        (selector_expression operand: (identifier)) @name
        (parameter_declaration name: (identifier) @local)
        (short_var_declaration left: (expression_list (identifier) @local))
        (range_clause left: (expression_list (identifier) @local))
    """,
    "rust": """
        (mod_item !body) @import (use_declaration argument: (_) @import)
        [(scoped_identifier) (scoped_type_identifier)] @name
    """,
    "java": """
        (package_declaration [(identifier) (scoped_identifier)] @package)
        (import_declaration) @import
        (type_identifier) @name (_ object: (identifier) @name)
        (method_reference . (identifier) @name)
        (annotation name: (identifier) @name) (marker_annotation name: (identifier) @name)
    """,
}


class Facts(NamedTuple):
    """In Go and Java, files of one package use each other without imports, hence the last three."""

    imports: list[str]
    package: str
    defines: list[str]
    names: list[str]


NONE = Facts([], "", [], [])


def read_facts(grammar: str, text: str) -> Facts:
    from tree_sitter import QueryCursor

    root = languages.parse(grammar, text)
    captures = QueryCursor(_query(grammar)).captures(root)
    spell = _SPELLINGS[languages.family(grammar)]
    imports = {name for node in captures.get("import", ()) for name in spell(node)}
    if grammar == "rust":
        imports.update(path for node in captures.get("name", ()) for path in _rust_mention(node))
    if grammar not in ("go", "java"):
        return Facts(sorted(imports), "", [], [])
    defines = {name for name in symbols.defined_in(root, grammar) if "." not in name}
    names = {text_of(node) for node in captures.get("name", ())}
    names -= defines | {text_of(node) for node in captures.get("local", ())}
    package = text_of(captures["package"][0]) if "package" in captures else ""
    return Facts(sorted(imports), package, sorted(defines), sorted(names))


@cache
def _query(grammar: str) -> Query:
    from tree_sitter import Query

    return Query(languages.load(grammar), _QUERIES[grammar])


def _python(node: Node) -> Iterator[str]:
    """Yield what a statement imports: `module`, or `module:name` for what may be a submodule."""
    module = "".join(field(node, "module_name").split())
    names = [field(n, "name") or text_of(n) for n in node.children_by_field_name("name")]
    yield from (f"{module}:{name}" if module else name for name in names)
    if module and not names:
        yield module


def _javascript(node: Node) -> Iterator[str]:
    yield text_of(node)[1:-1]


def _go(node: Node) -> Iterator[str]:
    """Yield an import's path, after its alias and a space if it has one."""
    yield f"{field(node, 'name')} {field(node, 'path')[1:-1]}".lstrip()


def _java(node: Node) -> Iterator[str]:
    parts = (text_of(child) for child in node.named_children if "comment" not in child.type)
    yield ".".join(parts)


def _rust(node: Node) -> Iterator[str]:
    """Yield the paths that an item uses, as seen from the file's own module, or `mod NAME`."""
    if node.type == "mod_item":
        yield "mod " + "::".join([*_inline_modules(node), field(node, "name")])
        return
    pending = [("", node)]
    while pending:
        prefix, part = pending.pop()
        if part.type == "use_list":
            pending += ((prefix, child) for child in part.named_children)
        elif part.type == "scoped_use_list":
            pending.append((f"{prefix}{field(part, 'path')}::", part.children[-1]))
        elif "comment" not in part.type:
            name = field(part, "path") if part.type == "use_as_clause" else text_of(part)
            yield _from_file(node, prefix + name)


def _rust_mention(node: Node) -> Iterator[str]:
    """Yield a path used in place, such as `crate::cart::total()`."""
    parent = node.parent
    if parent and not parent.type.startswith(("scoped_", "use_")) and text_of(node)[:1].islower():
        yield _from_file(node, text_of(node))


def _from_file(node: Node, path: str) -> str:
    parts = [part.strip() for part in path.split("::") if part.strip()]
    if parts[:1] != ["super"]:
        return "::".join(parts)
    inline = _inline_modules(node)
    while inline and parts[:1] == ["super"]:
        inline.pop()
        del parts[0]
    return "::".join(parts if parts[:1] == ["super"] else ["self", *inline, *parts])


def _inline_modules(node: Node) -> list[str]:
    names, parent = [], node.parent
    while parent:
        if parent.type == "mod_item":
            names.append(field(parent, "name"))
        parent = parent.parent
    return names[::-1]


_SPELLINGS = {"python": _python, "javascript": _javascript, "go": _go, "rust": _rust, "java": _java}
