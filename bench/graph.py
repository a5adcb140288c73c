"""Build and update the import graph of a generated repository, and anchor a text in it."""

from __future__ import annotations

import argparse
import random
import statistics
import sys
from pathlib import Path

import harness

FUNCTIONS, IMPORTS, PER_FOLDER = 25, 8, 50
# For each language: a file's path, first line, import, and function. `p` numbers a folder, `m` a
# file, and `q` and `n` those of the file that it uses.
LANGUAGES = [
    (
        "py/src/app/p{p}/m{m}.py",
        "",
        "from app.p{q}.m{n} import work_{n}_0\n",
        "def work_{m}_{f}(items, limit=10):\n    total = work_{n}_0(items)\n    for item in items:\n"
        "        if item.price > limit:\n            total += item.price * {f}\n    return total\n\n\n",
    ),
    (
        "web/p{p}/m{m}.ts",
        "",
        "import {{ work_{n}_0 }} from '../p{q}/m{n}';\n",
        "export function work_{m}_{f}(items: Item[], limit = 10): number {{\n"
        "  let total = work_{n}_0(items);\n  for (const item of items) {{\n"
        "    if (item.price > limit) total += item.price * {f};\n  }}\n  return total;\n}}\n\n",
    ),
    (
        "go/p{p}/m{m}.go",
        "package p{p}\n",
        'import i{n} "example.com/app/p{q}"\n',
        "func Work_{m}_{f}(items []Item, limit int) int {{\n\ttotal := i{n}.Work_{n}_0(items, 1)\n"
        "\tfor _, item := range items {{\n\t\ttotal += item.Price * {f}\n\t}}\n\treturn total\n}}\n\n",
    ),
    (
        "rs/src/p{p}/m{m}.rs",
        "",
        "use crate::p{q}::m{n}::work_{n}_0;\n",
        "pub fn work_{m}_{f}(items: &[Item]) -> u64 {{\n    let mut total = work_{n}_0(items);\n"
        "    for item in items {{\n        total += item.price * {f};\n    }}\n    total\n}}\n\n",
    ),
    (
        "java/p{p}/M{m}.java",
        "package p{p};\n",
        "import p{q}.M{n};\n",
        "  static int work_{m}_{f}(List<Item> items) {{\n    int total = M{n}.work_{n}_0(items);\n"
        "    for (Item item : items) {{\n      total += item.price * {f};\n    }}\n    return total;\n  }}\n\n",
    ),
]
UPDATE = """from hindmark.code import graph
built = graph.update(".", sys.argv[1])
print(built.parsed, "parsed,", sum(map(len, built.uses.values())), "edges")"""
RELATED = """from hindmark.code import neighbours
print(len(neighbours.related(".", "py/src/app/p0/m0.py", sys.argv[1])), "files")"""
MENTIONS = """from hindmark.code import mentions
import time
began = time.perf_counter()
found = mentions.anchors_in(".", "work_10_3 must run before m6.ts loads, unlike `no_such_name`")
print(len(found), f"anchors, {(time.perf_counter() - began) * 1000:.0f} ms after imports")"""


def generate(repository: Path, count: int) -> list[Path]:
    chance, written = random.Random(1), []
    contents = {"go/go.mod": "module example.com/app\n", "rs/src/lib.rs": ""}
    for m in range(count):
        kind = m % len(LANGUAGES)
        path, head, use, function = LANGUAGES[kind]
        used = chance.sample(range(kind, count, len(LANGUAGES)), IMPORTS)
        folder_size = PER_FOLDER * len(LANGUAGES)
        own = {"m": m, "p": m // folder_size}
        body = "".join(function.format(f=f, n=used[f % IMPORTS], **own) for f in range(FUNCTIONS))
        body = f"class M{m} {{\n{body}}}\n" if path.endswith(".java") else body
        uses = "".join(use.format(n=n, q=n // folder_size) for n in used)
        contents[path.format(**own)] = head.format(**own) + uses + body
    for name, content in contents.items():
        written.append(repository / name)
        written[-1].parent.mkdir(parents=True, exist_ok=True)
        written[-1].write_text(content)
    for command in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Start"), ("status",)):
        harness.run(repository, "git", *command)
    return written[2:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=5000)
    with harness.scratch_home() as folder:
        repository = folder / "project"
        written = generate(repository, parser.parse_args().files)
        size = sum(path.stat().st_size for path in written) / 1e6
        print(f"{len(written):,} files, {size:.0f} MB; {harness.machine()}\n")
        print("| Whole process | Seconds | CPU seconds | Peak MB | Result |\n|---|---|---|---|---|")

        def row(name: str, code: str, rounds: int = 5, edits: int = 0) -> harness.Sample:
            command, samples = [sys.executable, "-c", f"import sys\n{code}", str(folder / "db")], []
            for _ in range(rounds):
                for path in written[:edits]:
                    path.write_text(path.read_text() + "\n")
                samples.append(harness.measure(repository, command))
            seconds = statistics.median(sample.seconds for sample in samples)
            middle = next(sample for sample in samples if sample.seconds == seconds)
            figures = f"{seconds:.2f} | {middle.cpu_seconds:.2f} | {middle.megabytes:.0f}"
            print(f"| {name} | {figures} | {middle.output.strip()} |")
            return middle

        build = row("Build", UPDATE, rounds=1)
        row("Update, nothing changed", UPDATE)
        update = row("Update, 10 files edited", UPDATE, edits=10)
        row("Related files", RELATED)
        row("Anchors from a text", MENTIONS)
    return 0 if build.seconds < 30 and build.megabytes < 300 and update.seconds < 1 else 1


if __name__ == "__main__":
    sys.exit(main())
