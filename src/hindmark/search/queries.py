"""What is asked for, as terms and a date. Nothing is syntax, but for a search's quotes."""

from __future__ import annotations

from functools import cached_property

from hindmark.language import date_ranges, meaning, terms, words
from hindmark.language.stems import stem

# A long prompt is read at its ends: what is pasted goes in the middle.
_HEAD, _TAIL = 1_400, 600

_LOOKING_BACK = tuple(
    f" {cue.strip()} "
    for cue in """do you remember, you recall, remember when, remember how, remember what,
    remember why, remind me how, remind me what, remind me why, remind me where, remind me
    which, remind me about, remind me of, did we, had we, have we ever, have we already, have we seen, have we
    done, have we tried, were we, was i, did i, didn t we, haven t we, we discussed, we talked,
    we decided, we agreed, we tried, we did, we fixed, we solved, we worked, we were, we had,
    we left, i left off, last time, last session, previous session, earlier session, other session,
    past session, previous conversation, last conversation, earlier conversation, the other day,
    a while ago, a while back, back when, seen this before, you remember, did you do, have we been,
    have i been, you helped me""".replace("\n    ", " ").split(",")
)
# Words that a question about the past is put in, which are not what it is about.
_ABOUT_ASKING = frozenset(
    """remember recall remind discuss discussed talk talked decide decided agree agreed happen
    happened work worked working session sessions conversation earlier previous previously past
    ago last time left leave day seen recap summarise summarize summary tell show list since around
    pick continue resume accomplish accomplished overview""".split()
)


class Query:
    def __init__(self) -> None:
        self.terms: dict[str, str] = {}  # each term, and the word that it came from
        self.extras: set[str] = set()  # the terms that only repeat others as one word
        self.pairs: list[tuple[str, str]] = []  # terms that stood next to each other
        self.needs: list[list[str]] = []  # a passage must hold one phrase from each list
        self.quotes_in_passing = False  # a sentence that only mentions a title, say
        self.period: date_ranges.Period | None = None
        self.ignored = words.STOP_WORDS
        self.narrower: Query | None = None  # the part that looks back, for when the whole fails
        self.is_open = False  # it asks what was done, and not about anything in particular
        self.signal = ""  # why a prompt is taken to look back
        self.tickets: dict[str, list[str]] = {}  # each one named, and its other spellings
        self._chunks: list[str] = []

    def add(self, chunks: list[str], ignored: frozenset[str] = words.STOP_WORDS) -> None:
        previous, self._chunks = "", self._chunks + chunks
        for chunk in chunks:
            parts, extras = terms.spellings(chunk)
            for part in parts:
                is_scrap = len(part) == 1 and part.isascii() and part.isalpha() and ignored
                term = "" if part in ignored or is_scrap else stem(part)
                if term:
                    self.terms.setdefault(term, part)
                    self.extras.discard(term)
                if term and previous and (previous, term) not in self.pairs:
                    self.pairs.append((previous, term))
                previous = term
            for extra in extras:
                if stem(extra) not in self.terms:
                    self.terms[stem(extra)] = extra
                    self.extras.add(stem(extra))

    def copy(self) -> Query:
        twin = Query()
        vars(twin).update(vars(self))
        twin.terms, twin.extras, twin.pairs = dict(self.terms), set(self.extras), list(self.pairs)
        return twin

    def for_tickets(self) -> Query:
        """Return a copy that only passages which name one of the tickets can match."""
        narrowed = self.copy()
        narrowed.needs = [[phrase for phrases in self.tickets.values() for phrase in phrases]]
        return narrowed

    def is_telling(self, term: str) -> bool:
        """Return whether sharing this term says anything about sharing a subject."""
        word = self.terms[term]
        if word.isdigit():
            return len(word) > 2
        forms = (word, term, term + "e", word[:-1], word[:-2], word[:-3], word[:-3] + "e")
        is_inflected = word.endswith(("s", "ed", "ing"))
        return words.COMMONPLACE.isdisjoint(forms if is_inflected else forms[:1])

    def words_for(self, shared: list[str]) -> str:
        """Return the first few of these terms, as they were typed."""
        typed = [self.terms[term] for term in shared if term not in self.extras]
        return ", ".join((typed or [self.terms[term] for term in shared])[:5])

    @property
    def has_subject(self) -> bool:
        return any(map(self.is_telling, self.terms))

    @cached_property
    def is_english(self) -> bool:
        return meaning.is_english(" ".join(self._chunks))

    @cached_property
    def vector(self) -> meaning.Vector:
        """Return what the query means. Ask only once all its words are added."""
        return meaning.of_words(
            word for term, word in self.terms.items() if term not in self.extras
        )


def ends(text: str) -> str:
    return text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}\n{text[-_TAIL:]}"


def plain(text: str) -> Query:
    """Return a query of a text's words alone, with no date."""
    query = Query()
    query.add(ends(text).split())
    return query


def of_search(text: str, now: int) -> Query:
    text = ends(text).replace("“", '"').replace("”", '"')
    pieces = text.split('"')
    quoted = [piece for piece in pieces[1:-1:2] if terms.phrase(piece)]
    chunks = " ".join(pieces[::2] + pieces[1::2][len(pieces[1:-1:2]) :]).split()
    query = dated(chunks, now)
    query.quotes_in_passing = bool(quoted) and len(query.terms) > 1
    query.add(" ".join(quoted).split())
    query.needs = [[terms.phrase(piece)] for piece in quoted]
    if not query.terms and not query.period:
        query.add(text.split(), ignored=frozenset())
    if len(chunks) == 1 and not (quoted or query.period) and chunks[0].isascii():
        # Half of a lone name or path is not what was asked for.
        parts, extras = terms.spellings(chunks[0])
        is_word = not extras or extras[0] != parts[0] + "++"
        wholes = [stem(whole) for whole in extras[:1]]
        query.needs = [[*wholes, stem(part)] if is_word else wholes for part in parts[:20]]
    return query


def dated(chunks: list[str], now: int) -> Query:
    """Return a query whose date, and any words that ask for the past, are set apart from its subject."""
    query, text = Query(), " ".join(chunks)
    spelled = date_ranges.words_of(text)
    query.period = date_ranges.find(spelled, now)
    spaced = f" {' '.join(words.split(text))} "
    query.signal = next((cue.strip() for cue in _LOOKING_BACK if cue in spaced), "")
    if query.signal or query.period:
        query.ignored |= _ABOUT_ASKING
    places = query.period.places if query.period else ()
    query.add(["the" if n in places else chunk for n, chunk in enumerate(chunks)], query.ignored)
    query.ignored |= {part for place in places for part in words.split(spelled[place])}
    return query
