"""Count the fingerprints that differ between a folder of code and a reformatted copy of it."""

from __future__ import annotations

import argparse
from collections import Counter

from hindmark.code.checkout import Checkout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original", type=Checkout)
    parser.add_argument("reformatted", type=Checkout)
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    for path in arguments.original.paths:
        before, after = arguments.original.readable(path), arguments.reformatted.readable(path)
        if before and after and before.grammar:
            tally["files"] += 1
            tally["files that do not parse"] += before.is_broken
            tally["files reformatted"] += before.text != after.text
            tally["files that differ"] += before.fingerprint != after.fingerprint
            for name in before.symbols:
                tally["symbols"] += 1
                tally["symbols that differ"] += before.fingerprint_of(name) != after.fingerprint_of(
                    name
                )
    print(", ".join(f"{count:,} {what}" for what, count in tally.items()))


if __name__ == "__main__":
    main()
