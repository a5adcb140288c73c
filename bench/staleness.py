"""Anchor every Python function in a repository's history, replay later commits, and ask `ast`.

The judge shares no code with Hindmark. A function is untouched if its syntax tree, docstrings'
whitespace aside, is the same under the same name: in its file, or in one that has gained it.
"""

from __future__ import annotations

import argparse
import ast
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import harness

from hindmark.code import anchors, staleness
from hindmark.code.checkout import Checkout

Functions = dict[tuple[str, str], list[str]]  # by path and qualified name, each definition's tree
DISTANCES = (1, 2, 4, 8, 16, 32, 64)
OUTCOMES = ("changed", "removed", "untouched", "moved untouched")


def definitions(parent: ast.AST, prefix: str = "") -> Iterator[tuple[str, str]]:
    for node in ast.iter_child_nodes(parent):
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        if is_function:
            yield prefix + node.name, ast.dump(node)
        is_scope = is_function or isinstance(node, ast.ClassDef)
        yield from definitions(node, f"{prefix}{node.name}." if is_scope else prefix)


def functions_in(clone: Path) -> tuple[Functions, set[str]]:
    """And the files that this Python cannot parse, on which the judge has no opinion."""
    found: Functions = {}
    unjudged = set()
    for path in harness.run(clone, "git", "ls-files", "-z", "*.py").split("\0")[:-1]:
        try:
            tree = ast.parse((clone / path).read_bytes())
        except (SyntaxError, ValueError, OSError):
            unjudged.add(path)
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant):
                node.kind = None  # the `u` prefix
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = " ".join(str(node.value.value).split())
        for name, dump in definitions(tree):
            found.setdefault((path, name), []).append(dump)
    return found, unjudged


def judge(before: Functions, after: Functions) -> dict[tuple[str, str], str]:
    gained = {(name, *trees) for (path, name), trees in after.items() if (path, name) not in before}
    outcomes = {}
    for key, trees in before.items():
        if key in after:
            outcomes[key] = "untouched" if after[key] == trees else "changed"
        else:
            outcomes[key] = "moved untouched" if (key[1], *trees) in gained else "removed"
    return outcomes


def replay(clone: Path, start: str, later: list[str], tally: Counter, misses: set[str]) -> None:
    harness.run(clone, "git", "checkout", "--quiet", start)
    before, checkout = functions_in(clone)[0], Checkout(str(clone))
    made = []
    for path, name in before:
        outline = checkout.readable(path)
        made.append(anchors.in_outline(checkout, outline, name) if outline else None)
    for commit in later:
        harness.run(clone, "git", "checkout", "--quiet", commit)
        after, unjudged = functions_in(clone)
        began = time.perf_counter()
        verdicts = staleness.check_all(str(clone), made)
        tally["seconds"] += time.perf_counter() - began
        for ((path, name), outcome), verdict in zip(
            judge(before, after).items(), verdicts, strict=True
        ):
            if path not in unjudged:
                tally[outcome, "all"] += 1
                tally[outcome, "flagged"] += verdict.is_stale
                tally[outcome, "unknown"] += verdict.state == "unknown"
                if verdict.is_stale != (outcome in OUTCOMES[:2]):
                    misses.add(f"{path}::{name} is {outcome}, but was called {verdict.state}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--starts", type=int, default=10, help="commits at which to anchor")
    arguments = parser.parse_args()
    source, tally, misses = arguments.repository.resolve(), Counter(), set()
    with harness.scratch_home() as folder:
        clone = folder / "clone"
        harness.run(folder, "git", "clone", "--quiet", str(source), str(clone))
        history = harness.run(
            clone, "git", "rev-list", "--first-parent", "--reverse", "HEAD"
        ).split()
        spread = {n * (len(history) - 1) // arguments.starts for n in range(arguments.starts)}
        for start in sorted(spread):
            later = [history[start + d] for d in DISTANCES if start + d < len(history)]
            replay(clone, history[start], later, tally, misses)
    print(f"{len(history)} commits to {history[-1][:7]}; {harness.machine()}\n")
    print("| The judge says | Checks | Flagged | Unknown |\n|---|---|---|---|")
    for outcome in OUTCOMES:
        counts = " | ".join(
            f"{tally[outcome, column]:,}" for column in ("all", "flagged", "unknown")
        )
        print(f"| {outcome} | {counts} |")
    caught, false_alarms = (
        sum(tally[o, "flagged"] for o in group) / max(sum(tally[o, "all"] for o in group), 1)
        for group in (OUTCOMES[:2], OUTCOMES[2:])
    )
    each = tally["seconds"] / max(sum(tally[outcome, "all"] for outcome in OUTCOMES), 1)
    print(f"\nCaught {caught:.2%}, false alarms {false_alarms:.2%}, {each * 1000:.1f} ms a check")
    print(*sorted(misses)[:20], sep="\n")
    return 0 if caught >= 0.95 and false_alarms <= 0.05 else 1


if __name__ == "__main__":
    sys.exit(main())
