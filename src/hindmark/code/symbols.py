"""The functions, methods, classes, types and constants that a file defines."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from hindmark.code import languages
from hindmark.code.languages import field, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

    # A name, its kind, and the node that holds its members. A `scope` only qualifies them.
    Found = Iterator[tuple[str, str, Node | None]]

_MAX_DEPTH = 40
# What comes before a definition, or wraps it, and is part of its meaning.
_PREFIXES = ("attribute_item", "decorator")
_WRAPPERS = ("decorated_definition", "export_statement", "ambient_declaration")
# Nodes that may hold definitions without giving them a name.
_CONTAINERS = frozenset(
    """block if_statement elif_clause else_clause try_statement except_clause finally_clause
    with_statement for_statement while_statement match_statement case_clause expression_statement
    statement_block lexical_declaration variable_declaration type_declaration var_declaration
    var_spec_list const_declaration enum_body_declarations foreign_mod_item
    declaration_list statement_list""".split()
).union(_WRAPPERS)
_KINDS = {
    node_type: kind
    for kind, node_types in {
        "function": """function_definition function_declaration generator_function_declaration
            function_signature method_definition method_signature abstract_method_signature
            function_item function_signature_item macro_definition method_declaration
            constructor_declaration compact_constructor_declaration method_elem
            annotation_type_element_declaration""",
        "class": "class_definition class_declaration abstract_class_declaration record_declaration",
        "type": """interface_declaration enum_declaration type_alias_declaration type_spec type_alias
            struct_item enum_item union_item trait_item type_item annotation_type_declaration""",
        "constant": "const_item static_item enum_constant",
        "scope": "mod_item internal_module module",
    }.items()
    for node_type in node_types.split()
}
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")


class Symbol:
    """Every definition of one qualified name: overloads, accessors and variants are one symbol."""

    def __init__(self, name: str, kind: str, is_local: bool) -> None:
        self.name = name
        self.kind = kind
        self.is_local = is_local
        self.definitions: list[Node] = []

    @property
    def nodes(self) -> list[Node]:
        return [node for definition in self.definitions for node in _whole(definition)]

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """Return the first and last line of each of its parts, counted from 1."""
        found: list[tuple[int, int]] = []
        for node in self.nodes:
            first, last = node.start_point[0] + 1, node.end_point[0] + 1
            if found and first <= found[-1][1] + 1:
                first = found.pop()[0]
            found.append((first, last))
        return found

    @property
    def is_broken(self) -> bool:
        return any(node.has_error for node in self.nodes)


def defined_in(root: Node, grammar: str) -> dict[str, Symbol]:
    found: dict[str, Symbol] = {}
    names_of = _RULES[languages.family(grammar)]

    def visit(parent: Node, prefix: str, owner: str, is_local: bool, depth: int) -> None:
        for node in parent.named_children if depth < _MAX_DEPTH else ():
            for name, kind, body in names_of(node):
                is_value = kind == "constant"
                if not name or (is_value and (is_local or (owner == "class" and name.islower()))):
                    continue
                if kind != "scope":
                    is_method = kind == "function" and (owner in ("class", "type") or "." in name)
                    symbol = Symbol(prefix + name, "method" if is_method else kind, is_local)
                    found.setdefault(symbol.name, symbol).definitions.append(node)
                if body:
                    inner = "type" if node.type == "impl_item" else kind
                    visit(
                        body, f"{prefix}{name}.", inner, is_local or kind == "function", depth + 1
                    )
            if node.type in _CONTAINERS or node.is_error:
                visit(node, prefix, owner, is_local, depth + 1)

    visit(root, "", "", False, 0)
    return found


def _whole(node: Node) -> list[Node]:
    """Return a definition with its decorators, attributes and keywords, but not its neighbours."""
    nodes, parent = [node], node.parent
    if parent and node.type == "const_spec" and _counts_by_position(node):
        siblings = [n for n in parent.named_children if n.type == "const_spec"]
        return siblings[: siblings.index(node) + 1]
    if parent and node.type == "variable_declarator":
        nodes.insert(0, parent.children[0])  # `const` or `let`
        node = parent
        if node.parent and node.parent.type == "export_statement":
            nodes.insert(0, node.parent.children[0])
        return nodes
    while node.parent and node.parent.type in _WRAPPERS:
        node = node.parent
    nodes, before = [node], node.prev_named_sibling
    while before and (before.type in _PREFIXES or before.type.endswith("comment")):
        if before.type in _PREFIXES:
            nodes.insert(0, before)
        before = before.prev_named_sibling
    return nodes


def _counts_by_position(constant: Node) -> bool:
    value = field(constant, "value")
    return not value or "iota" in value


def _declared(node: Node) -> Found:
    if node.type in _KINDS:
        yield field(node, "name").strip("'\""), _KINDS[node.type], node.child_by_field_name("body")


def _python(node: Node) -> Found:
    yield from _declared(node)
    if node.type == "type_alias_statement":
        yield field(node, "left").partition("[")[0], "type", None
    target = node.child_by_field_name("left") if node.type == "assignment" else None
    if target:
        is_list = target.type in ("pattern_list", "tuple_pattern")
        for name in target.named_children if is_list else [target]:
            if name.type == "identifier":
                yield text_of(name), "constant", None


def _javascript(node: Node) -> Found:
    yield from _declared(node)
    if node.type in ("variable_declarator", "public_field_definition"):
        name, value = field(node, "name"), node.child_by_field_name("value")
    elif node.type in ("field_definition", "pair"):
        name = field(node, "property") or field(node, "key")
        value = node.child_by_field_name("value")
    elif node.type == "assignment_expression":
        name, value = field(node, "left"), node.child_by_field_name("right")
        name = name.removeprefix("module.").removeprefix("exports.").replace(".prototype.", ".")
    elif node.type == "export_statement":
        name, value = "default", node.child_by_field_name("value")
    else:
        return
    name = name.strip("'\"").removeprefix("this.")
    if not value or not name.replace(".", "").replace("$", "_").lstrip("#").isidentifier():
        return
    if value.type in _FUNCTION_VALUES:
        yield name, "function", value.child_by_field_name("body")
    elif value.type == "class":
        yield name, "class", value.child_by_field_name("body")
    elif node.type == "variable_declarator" or (name.isupper() and node.type != "pair"):
        if not text_of(value).startswith("require("):
            yield name, "constant", value if value.type == "object" else None
    elif value.type == "object" and node.type != "pair":
        yield name, "constant", value


def _go(node: Node) -> Found:
    if node.type == "method_declaration":
        receiver = _first_type_name(node.child_by_field_name("receiver"))
        yield f"{receiver}.{field(node, 'name')}", "function", None
    elif node.type in ("const_spec", "var_spec"):
        for name in node.children_by_field_name("name"):
            if name.is_named and text_of(name) != "_":
                yield text_of(name), "constant", None
    elif node.type == "type_spec":
        yield field(node, "name"), "type", node.child_by_field_name("type")
    else:
        yield from _declared(node)


def _rust(node: Node) -> Found:
    yield from _declared(node)
    if node.type == "impl_item":
        target = node.child_by_field_name("type")
        yield _first_type_name(target) or text_of(target), "scope", node.child_by_field_name("body")


def _java(node: Node) -> Found:
    yield from _declared(node)
    if node.type in ("field_declaration", "constant_declaration"):
        modifiers = {child.type for child in node.children[0].children}
        if node.type == "constant_declaration" or {"static", "final"} <= modifiers:
            for declarator in node.children_by_field_name("declarator"):
                yield field(declarator, "name"), "constant", None


def _first_type_name(node: Node | None) -> str:
    pending = [node] if node else []
    while pending:
        node = pending.pop()
        if node.type == "type_identifier":
            return text_of(node)
        pending += reversed(node.named_children)
    return ""


_RULES: dict[str, Callable[[Node], Found]] = {
    "python": _python,
    "javascript": _javascript,
    "go": _go,
    "rust": _rust,
    "java": _java,
}
