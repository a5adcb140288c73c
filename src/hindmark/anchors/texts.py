"""The code that an anchor was made from, kept in this clone alone where no commit has it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from hindmark import secret_files, text
from hindmark.anchors import marks
from hindmark.code import anchors
from hindmark.code.anchor import Anchor
from hindmark.code.checkout import Checkout
from hindmark.git.process import GitError
from hindmark.redaction import redact
from hindmark.store.journal import Journal

_KEPT = 2 * marks.MAX_ANCHORS  # for each memory: more than it has, since undo brings old ones back


def keep(journal: Journal, root: str, fresh: Sequence[tuple[str, Anchor]]) -> None:
    """Keep the redacted text of each memory's anchor that is to uncommitted code."""
    checkout = Checkout(root)
    committed = cache(lambda path: checkout.commit and checkout.outline_at(checkout.commit, path))

    @cache
    def uncommitted(anchor: Anchor) -> str | None:
        now = None if secret_files.may_be_secret(anchor.path) else checkout.readable(anchor.path)
        if now is None or now.fingerprint_of(anchor.symbol) != anchor.fingerprint:
            return None
        code, then = now.text_of(anchor.symbol), committed(anchor.path)
        if not code or (then and then.text_of(anchor.symbol) == code):
            return None
        return None if checkout.is_private(anchor.path) else text.storable(redact.redact(code))

    try:
        found = [
            (name, one, uncommitted(one)) for name, one in fresh if one.commit == checkout.commit
        ]
    except GitError:  # which costs a diff, and must not cost the check
        return
    for memory_id, anchor, code in (row for row in found if row[2]):
        with journal.transaction():
            values = memory_id, marks.key(anchor), code
            journal.run("INSERT OR IGNORE INTO anchored_texts VALUES (?, ?, ?)", *values)
            own = "SELECT rowid FROM anchored_texts WHERE memory = ? ORDER BY rowid DESC"
            query = f"DELETE FROM anchored_texts WHERE rowid IN ({own} LIMIT -1 OFFSET ?)"
            journal.run(query, memory_id, _KEPT)


def then(journal: Journal, root: str, anchor: Anchor) -> tuple[str | None, str | None]:
    """Return an anchor's code as it was, if this clone has that, and the commit that has it."""
    kept = journal.value("SELECT text FROM anchored_texts WHERE anchor = ?", marks.key(anchor))
    return (kept, None) if kept else (anchors.text_then(root, anchor), anchor.commit)
