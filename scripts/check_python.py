"""Print this Python's path if it can run Hindmark, and otherwise fail."""

import sqlite3
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(1)
sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE trial USING fts5(words)")
print(sys.executable)
