"""Make a repository with one commit for each downloaded wheel, in the order given."""

from __future__ import annotations

import argparse
import zipfile
from pathlib import Path

import harness


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a folder that does not exist yet")
    parser.add_argument("wheels", type=Path, nargs="+")
    arguments = parser.parse_args()
    repository = arguments.repository
    repository.mkdir(parents=True)
    with harness.scratch_home():
        harness.run(repository, "git", "init", "--quiet")
        for wheel in arguments.wheels:
            harness.run(repository, "git", "rm", "-r", "--quiet", "--ignore-unmatch", ".")
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(repository, [n for n in archive.namelist() if n.endswith(".py")])
            harness.run(repository, "git", "add", "--all")
            harness.run(repository, "git", "commit", "--quiet", "--allow-empty", "-m", wheel.name)


if __name__ == "__main__":
    main()
