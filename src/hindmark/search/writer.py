"""Putting documents into the index and taking them out. Their text is already redacted."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

from hindmark import jsontext
from hindmark.jsontext import Json
from hindmark.language import meaning, terms
from hindmark.store.index import POSITION_BITS, Document, Index

Passage = tuple[int, str]  # a time and a text

PASSAGE = 800
_MOST_MEANINGS = 12


def packed(pieces: Iterable[Passage]) -> Iterator[Passage]:
    """Yield the texts in order, joined or cut into passages of about one size."""
    held, since = "", 0
    for time, text in pieces:
        if held and len(held) + len(text) > PASSAGE and len(held) > PASSAGE // 2:
            yield since, held
            held = ""
        held, since, start = f"{held}\n{text}" if held else text, since if held else time, 0
        while len(held) - start > PASSAGE * 5 // 4:
            end = _cut(held, start)
            yield since, held[start:end].strip()
            since, start = time, end
        held = held[start:].strip()
    if held:
        yield since, held


def _cut(text: str, start: int) -> int:
    for separator in ("\n", ". ", "。", " "):
        place = text.rfind(separator, start + PASSAGE // 2, start + PASSAGE)
        if place > 0:
            return place + len(separator)
    return start + PASSAGE


class Shelver:
    """One transaction on one shelf. Counts are written once, at its end."""

    def __init__(self, index: Index, shelf: int) -> None:
        self.index = index
        self.shelf = shelf
        self._open = ExitStack()
        self._counts: Counter[str] = Counter()
        self._passages = self._terms = 0

    def __enter__(self) -> Shelver:
        self._open.enter_context(self.index.transaction())
        return self

    def __exit__(self, kind: object, failure: BaseException | None, trace: object) -> None:
        with self._open:  # which rolls back if the block, or this, fails
            if failure:
                raise failure
            self._write_counts()

    def put(
        self,
        name: str,
        kind: str,
        passages: Sequence[Passage],
        *,
        threads: Sequence[str] = (),
        details: Json | None = None,
        version: str = "",
        end: int = 0,
        meanings: Sequence[str] = (),
    ) -> None:
        """Add or replace a document. Only the passages that differ are written.

        `meanings` are the texts that it can be matched by in other words, each on its own.
        """
        passages = passages[: 1 << POSITION_BITS]
        times, known = [time for time, _ in passages] or [end], self._find(name)
        self.index.run(
            "INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(known and known.id, self.shelf, name, kind, version, " ".join(threads)),
            *(min(times), max(*times, end), len(passages), jsontext.dumps(details or {})),
            meaning.packed(meanings[:_MOST_MEANINGS]),
        )
        document = self._find(name)
        assert document
        wanted = dict(enumerate(passages, document.span[0]))
        for row in self._stored(document):
            if wanted.get(row["id"]) == (row["time"], row["text"]):
                del wanted[row["id"]]
            else:
                self._delete(row)
        rows = [(id_, time, terms.indexed(text), text) for id_, (time, text) in wanted.items()]
        self.index.run_many("INSERT INTO passages VALUES (?, ?, ?, ?)", rows)
        self.index.run_many(
            "INSERT INTO postings (rowid, terms) VALUES (?, ?)", [(r[0], r[2]) for r in rows]
        )
        for row_terms in (row[2].split() for row in rows):
            self._counts.update(set(row_terms))
            self._terms += len(row_terms)
        self._passages += len(rows)

    def remove(self, name: str) -> None:
        if document := self._find(name):
            for row in self._stored(document):
                self._delete(row)
            self.index.run("DELETE FROM documents WHERE id = ?", document.id)

    def _find(self, name: str) -> Document | None:
        return next(iter(self.index.documents("name = ? AND shelf = ?", name, self.shelf)), None)

    def _stored(self, document: Document) -> list[sqlite3.Row]:
        return self.index.rows("SELECT * FROM passages WHERE id BETWEEN ? AND ?", *document.span)

    def _delete(self, row: sqlite3.Row) -> None:
        self.index.run(
            "INSERT INTO postings (postings, rowid, terms) VALUES ('delete', ?, ?)",
            row["id"],
            row["terms"],
        )
        self.index.run("DELETE FROM passages WHERE id = ?", row["id"])
        row_terms = row["terms"].split()
        self._counts.subtract(set(row_terms))
        self._terms -= len(row_terms)
        self._passages -= 1

    def _write_counts(self) -> None:
        changed = sorted((term, self.shelf, by) for term, by in self._counts.items() if by)
        self.index.run_many(
            "INSERT INTO frequencies VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET passages = passages + excluded.passages",
            changed,
        )
        self.index.run_many(
            "DELETE FROM frequencies WHERE term = ? AND shelf = ? AND passages <= 0",
            [(term, shelf) for term, shelf, by in changed if by < 0],
        )
        self.index.run(
            "UPDATE shelves SET passages = passages + ?, terms = terms + ? WHERE id = ?",
            *(self._passages, self._terms, self.shelf),
        )


def remove_everywhere(index: Index, name: str, but_on: int = 0) -> None:
    for document in index.documents("name = ? AND shelf != ?", name, but_on):
        with Shelver(index, document.shelf) as shelver:
            shelver.remove(name)
