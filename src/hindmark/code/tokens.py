"""Code as a list of tokens that is the same however the code is formatted.

Parentheses that only group are dropped, and every operation is bracketed instead, so grouping
counts and its spelling does not. No name of a grammar's node is ever a token, which keeps
stored fingerprints valid when a grammar is upgraded. Any change to the output needs a new
`fingerprints.VERSION`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from hindmark.code import languages, literals
from hindmark.code.languages import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

    Parts = Sequence[Node | str]

# No source holds a NUL, so these cannot be mistaken for code.
_OPEN, _CLOSE, _END, _TEXT = "\0(", "\0)", "\0;", "\0'"
_IGNORED = frozenset(("comment", "line_comment", "block_comment", "line_continuation"))
_WRAPPERS = frozenset(("parenthesized_expression", "parenthesized_type"))
_OPERATIONS = frozenset(
    """binary_operator boolean_operator comparison_operator not_operator unary_operator await
    conditional_expression named_expression lambda yield binary_expression unary_expression
    update_expression ternary_expression assignment_expression augmented_assignment_expression
    sequence_expression await_expression yield_expression new_expression arrow_function
    as_expression satisfies_expression type_assertion function_type constructor_type
    conditional_type intersection_type union_type index_type_query type_query readonly_type
    cast_expression instanceof_expression lambda_expression type_cast_expression
    reference_expression range_expression closure_expression""".split()
)
_PYTHON_TUPLES = ("tuple", "expression_list", "pattern_list", "tuple_pattern")
_RUST_TUPLES = ("tuple_expression", "tuple_type", "tuple_pattern")
_RUST_JUMPS = ("return_expression", "break_expression", "continue_expression")


def read(nodes: Sequence[Node], grammar: str) -> list[str]:
    expand = _RULES[languages.family(grammar)]
    found: list[str] = []
    # A stack, because a long chain of operators nests deeper than Python can recurse.
    pending: list[Node | str] = list(reversed(nodes))
    while pending:
        item = pending.pop()
        if not isinstance(item, str):
            pending.extend(reversed(expand(item)))
        elif item.startswith(_TEXT) and found and found[-1].startswith(_TEXT):
            found[-1] += item.removeprefix(_TEXT)  # adjacent literals are one string
        elif item:
            found.append(item)
    return found


def _children(node: Node, *dropped: str) -> list[Node]:
    return [c for c in node.children if c.type not in _IGNORED and c.type not in dropped]


def _less_trailing_comma(children: list[Node]) -> list[Node]:
    last = len(children) - 1
    if last > 0 and children[last].type in (")", "]", "}", ">", "|"):
        last -= 1
    # A comma after another, or after the opening bracket, is a hole in an array.
    if last > 0 and children[last].type == "," and children[last - 1].type not in (",", "["):
        return children[:last] + children[last + 1 :]
    return children


def _has_one_comma(children: list[Node]) -> bool:
    return sum(child.type == "," for child in children) == 1


def _common(node: Node, *dropped: str) -> Parts:
    kind = node.type
    if not node.child_count or kind.endswith(("string_literal", "char_literal")):
        return [text_of(node)]
    if kind in _WRAPPERS:
        return _children(node, "(", ")")
    children = _less_trailing_comma(_children(node, *dropped))
    return [_OPEN, *children, _CLOSE] if kind in _OPERATIONS else children


def _python(node: Node) -> Parts:
    kind = node.type
    if kind in ("block", "module"):
        statements = _children(node, ";")
        return [_OPEN, *(part for s in statements for part in _python_statement(s)), _CLOSE]
    if kind == "string":
        return _python_string(node)
    if kind in ("integer", "float"):
        return [literals.number(text_of(node), has_integers=True)]
    if kind == "format_specifier":
        return [text_of(node)]
    if kind in _PYTHON_TUPLES or kind == "expression_statement":
        items = _children(node, "(", ")")
        if len(items) == 1:
            return items
        items = items if len(items) == 2 else _less_trailing_comma(items)  # `(a,)` is not `a`
        is_syntax = node.parent and node.parent.type in ("delete_statement", "with_item")
        return items if is_syntax else [_OPEN, *items, _CLOSE]
    if kind == "subscript" and _has_one_comma(node.children):
        return _children(node)
    if kind in ("import_from_statement", "future_import_statement", "with_clause"):
        return _less_trailing_comma(_children(node, "(", ")"))
    if kind == "argument_list":
        items = _children(node, "(", ")", ",")
        if len(items) == 1 and items[0].type == "generator_expression":
            return items
        if not items and node.parent and node.parent.type == "class_definition":
            return []
    return _common(node)


def _python_statement(node: Node) -> Parts:
    inner = _children(node) if node.type == "expression_statement" else [node]
    if len(inner) == 1 and inner[0].type == "string":
        parts = _python_string(inner[0])
        if all(isinstance(part, str) for part in parts):  # a docstring: only its words count
            return [_TEXT, *"".join(map(str, parts)).replace(_TEXT, "").split(), _END]
    return [node, _END]


def _python_string(node: Node) -> Parts:
    prefix = text_of(node.children[0]).lower()
    parts: list[Node | str] = [_TEXT]
    for child in node.children[1:-1]:
        if child.type != "string_content":
            parts += [child, _TEXT]
            continue
        body = literals.string_body(text_of(child), is_raw="r" in prefix)
        if "f" in prefix or "t" in prefix:
            body = body.replace("{{", "{").replace("}}", "}")
        parts.append(_TEXT + body)
    # Of the prefixes, only these give another type. Joined literals are marked once.
    is_joined = node.parent and node.parent.type == "concatenated_string" and node.prev_sibling
    return parts if is_joined else [*(f"\0{mark}" for mark in "bt" if mark in prefix), *parts]


def _javascript(node: Node) -> Parts:
    kind = node.type
    if not node.is_named:
        return [text_of(node)]
    if kind == "string":
        body = literals.string_body(text_of(node)[1:-1])
        is_key = node.parent and node.parent.child_by_field_name("key") == node
        return [body] if is_key and body.isidentifier() else [f'"{body}"']
    if kind == "number":
        return [literals.number(text_of(node), has_integers=False)]
    if kind == "jsx_text":
        return text_of(node).split()
    if kind == "jsx_expression" and text_of(node) in ('{" "}', "{' '}"):
        return []  # how formatters keep a space at the end of a line
    if kind in ("program", "statement_block", "class_body", "switch_case", "switch_default"):
        return _children(node, ";", "empty_statement")
    if kind in ("object_type", "interface_body"):
        return _children(node, ";", ",")
    if kind in ("union_type", "intersection_type") and len(_children(node)) == 2:
        return _children(node)[1:]  # a leading `|`
    if kind in ("formal_parameters", "arguments") and node.parent:
        items = _less_trailing_comma(_children(node, "(", ")"))
        owner = node.parent.type
        if owner == "arrow_function" or (owner == "new_expression" and not items):
            return items
    if kind == "for_statement":
        return _children(node)
    parts = _common(node, ";")
    return [*parts, _END] if kind.endswith("_statement") else parts


def _go(node: Node) -> Parts:
    kind = node.type
    if kind == "for_clause":
        return _children(node)
    if kind in ("int_literal", "float_literal", "imaginary_literal"):
        return [text_of(node).lower()]
    parts = _common(node, ";", "\n", "\0")
    return [*parts, _END] if kind.endswith("_statement") else parts


def _rust(node: Node) -> Parts:
    kind = node.type
    if kind in _RUST_TUPLES and _has_one_comma(node.children):
        return _children(node)
    if kind == "parenthesized_expression" and node.parent and node.parent.type == "call_expression":
        return _children(node)  # `(a.b)()` calls a field, and `a.b()` a method
    if kind.startswith("token_repetition"):  # the grammar has no node for its separator
        return [*_children(node), text_of(node).rpartition(")")[2].replace(" ", "")]
    if kind == "expression_statement" and node.children[0].type in _RUST_JUMPS:
        return _children(node, ";")
    if kind == "block" and node.parent and node.parent.type in ("match_arm", "closure_expression"):
        inner = _children(node, "{", "}")
        # rustfmt adds and removes the braces around a lone expression as its length changes.
        if len(inner) == 1 and not text_of(inner[0]).endswith(";"):
            return inner
    return _common(node)


_RULES: dict[str, Callable[[Node], Parts]] = {
    "python": _python,
    "javascript": _javascript,
    "go": _go,
    "rust": _rust,
    "java": _common,
}
