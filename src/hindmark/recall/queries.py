"""What a search or a prompt asks for. Nothing in it is syntax, but for a search's quotes."""

from __future__ import annotations

from hindmark import words
from hindmark.recall import dates, terms
from hindmark.recall.stems import stem

# A long prompt is read at its ends: what is pasted goes in the middle.
_HEAD, _TAIL = 1_400, 600
_MAX_TICKETS = 5

_LOOKING_BACK = tuple(
    f" {cue.strip()} "
    for cue in """do you remember, you recall, remember when, remember how, remember what,
    remember why, remind me, did we, had we, have we ever, have we already, have we seen, have we
    done, have we tried, were we, was i, did i, didn t we, haven t we, we discussed, we talked,
    we decided, we agreed, we tried, we did, we fixed, we solved, we worked, we were, we had,
    we left, i left off, last time, last session, previous session, earlier session, other session,
    past session, previous conversation, last conversation, earlier conversation, the other day,
    a while ago, a while back, back when, seen this before""".replace("\n    ", " ").split(",")
)
_PAST_TENSE = frozenset("did was were had happened earlier done worked went said made".split())
# Words that a question about the past is put in, which are not what it is about.
_ABOUT_ASKING = frozenset(
    """remember recall remind discuss discussed talk talked decide decided agree agreed happen
    happened work worked working session sessions conversation earlier previous previously past
    ago last time left leave day seen recap summarise summarize summary tell show list since around
    pick continue accomplish accomplished""".split()
)
_NUMBERED = ("pr", "mr", "pull", "request", "issue", "issues", "ticket", "bug")
_STANDARDS = frozenset("UTF SHA ISO AES RSA GPT UTC GMT CRC HTTP TLS BSD GPL IEEE BASE".split())


class Query:
    def __init__(self) -> None:
        self.terms: dict[str, str] = {}  # each term, and the word that it came from
        self.extras: set[str] = set()  # the terms that only repeat others as one word
        self.pairs: list[tuple[str, str]] = []  # terms that stood next to each other
        self.needs: list[list[str]] = []  # a passage must hold one phrase from each list
        self.quotes_in_passing = False  # a sentence that only mentions a title, say
        self.period: dates.Period | None = None
        self.signal = ""  # why a prompt is taken to look back
        self.tickets: dict[str, list[str]] = {}  # each one named, and its other spellings

    def add(self, chunks: list[str], ignored: frozenset[str] = words.STOP_WORDS) -> None:
        previous = ""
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

    def for_tickets(self) -> Query:
        """The same, but only what names one of the tickets will do."""
        narrowed = Query()
        vars(narrowed).update(vars(self))
        narrowed.needs = [[phrase for phrases in self.tickets.values() for phrase in phrases]]
        return narrowed

    def is_telling(self, term: str) -> bool:
        """Whether sharing this term says anything about sharing a subject."""
        word = self.terms[term]
        if word.isdigit():
            return len(word) > 2
        forms = (word, term, term + "e", word[:-1], word[:-2], word[:-3], word[:-3] + "e")
        is_inflected = word.endswith(("s", "ed", "ing"))
        return words.COMMONPLACE.isdisjoint(forms if is_inflected else forms[:1])

    def words_for(self, shared: list[str]) -> str:
        """The first few of these terms, as they were typed."""
        typed = [self.terms[term] for term in shared if term not in self.extras]
        return ", ".join((typed or [self.terms[term] for term in shared])[:5])

    @property
    def has_subject(self) -> bool:
        return any(map(self.is_telling, self.terms))


def ends(text: str) -> str:
    return text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}\n{text[-_TAIL:]}"


def plain(text: str) -> Query:
    """Only the words."""
    query = Query()
    query.add(ends(text).split())
    return query


def of_search(text: str, now: int) -> Query:
    text = ends(text).replace("“", '"').replace("”", '"')
    pieces = text.split('"')
    quoted = [piece for piece in pieces[1:-1:2] if terms.phrase(piece)]
    chunks = " ".join(pieces[::2] + pieces[1::2][len(pieces[1:-1:2]) :]).split()
    query = _dated(chunks, now)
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


def of_prompt(text: str, now: int) -> Query:
    chunks = ends(text).split()
    query = _dated(chunks, now)
    said = words.split(" ".join(chunks))
    is_past = not _PAST_TENSE.isdisjoint(said) or _has_past_verb(said)
    if query.period and (query.period.is_past or is_past or query.signal or not query.terms):
        query.signal = " ".join(chunks[place] for place in sorted(query.period.places))
    elif query.period:  # "run it on Fridays at 9" is about no session
        query = plain(text)
    query.tickets = dict(_tickets(chunks)[:_MAX_TICKETS])
    query.signal = query.signal.strip(".,;:!?")
    return query


def _has_past_verb(said: list[str]) -> bool:
    pairs = zip(said, said[1:], strict=False)
    return any(
        who in ("we", "i", "you") and verb.endswith("ed") and verb != "need" for who, verb in pairs
    )


def _dated(chunks: list[str], now: int) -> Query:
    query, text = Query(), " ".join(chunks)
    query.period = dates.find(dates.words_of(text), now)
    spaced = f" {' '.join(words.split(text))} "
    query.signal = next((cue.strip() for cue in _LOOKING_BACK if cue in spaced), "")
    places = query.period.places if query.period else ()
    kept = ["the" if place in places else chunk for place, chunk in enumerate(chunks)]
    is_asking = query.signal or query.period
    query.add(kept, words.STOP_WORDS | _ABOUT_ASKING if is_asking else words.STOP_WORDS)
    return query


def _tickets(chunks: list[str]) -> list[tuple[str, list[str]]]:
    """Each ticket or pull request that is named, and the phrases that would name it too."""
    found, before = {}, ""
    for piece in " ".join(chunks).replace("/", " ").split():
        name = piece.strip(".,;:!?()[]\"'`*").removesuffix("'s")
        key, _, number = name.partition("-")
        if key.isupper() and key.isalnum() and key[0].isalpha() and number.isdecimal():
            if len(key) > 1 and key not in _STANDARDS:
                found[name] = [f"{key}{number}".lower()]
        elif (number := name.removeprefix("#")).isdecimal() and number.isascii():
            # "Fix #2" and "issue 2" are more often items in a list.
            is_long = len(number) > 1 and (name[0] == "#" or before in _NUMBERED)
            if is_long or before in ("pr", "mr", "pull"):
                phrases = [f"{stem(noun)} {number}" for noun in _NUMBERED]
                found["#" + number] = phrases + ["#" + number] * (len(number) > 1)
        before = name.lower()
    return list(found.items())
