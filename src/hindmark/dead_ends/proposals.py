"""Which words of a text propose something, as against reporting, asking about or refusing it."""

from __future__ import annotations

from hindmark.language import markdown, sentences, terms, words
from hindmark.language.stems import stem


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


PREPOSITIONS = _set(
    """for in into inside within on onto to with without using via through by as at from of across
    over behind around against during between per under when after before until"""
)
_REFUSING = _set("not no never don dont avoid avoiding stop shouldn won than instead")
# What follows one of these exists already, or is only talked about.
_TENDING = _set(
    """fix debug investigate explain describe document summarise summarize review audit
    show list find grep search look check rename remove delete drop uninstall revert undo clean rip
    replace upgrade bump update mention note remind tell profile measure count translate reword"""
)
_REMOVING = frozenset(map(stem, "remove delete drop uninstall revert undo rip".split()))
_ASKING = _set("why which where when who did does was were is are has how what")
SUGGESTING = _set(
    """let lets should shall could would d maybe perhaps try want need please propose suggest
    think thinking leaning enough consider worth better easier simpler faster idea plan ll will going
    gonna time just might option revisit reconsider tempted rather
    quicker cheaper cleaner quickest easiest simplest"""
)
_STATING = _set(
    """is are was were has had isn aren wasn doesn didn does keeps seems looks fails failed broke
    crashes crashed returns throws says said shows uses used got went takes tried rejected dropped
    decided"""
)
DEFINITE = _set("the our my your its this that these those")
_ARTICLES = DEFINITE | _set("a an")
_SUBJECTS = _set("the our my this these it there")
_OFFERS = (" what about ", " how about ", " what if ", " why not ", " why don t ", " why can t ")
_LEAVE = (" can ", " is fine ", " is ok ", " are fine ", " s fine ", " is to ", " seems like ")
_RETURNING = _set("by using use via try")  # to what is proposed
_LEADING = words.STOP_WORDS | _set("quickly first next finally actually hey hi")
_JOINING = _set("and but then so because since or")
_ADOPTING = _set(
    "use using try adopt install introduce bring pull switch go move migrate about add revisit give"
    " set stand spin enable integrate grab"
)
_PASSED_OVER = _set("the a an our to in with over back out up on for some")
SWAPPING = frozenset(map(stem, "switch move migrate replace swap port convert change away".split()))
# What holds a clause, and the word after which the clause turns to what it wants.
_TURNS = frozenset(
    (stem(holder), turn)
    for holder, turns in {
        "from": "to into",
        "replace": "with",
        "fix": "with",
        "update": "to",
        "upgrade": "to",
        "bump": "to",
        "translate": "to",
        "remove": "favor favour",
        "drop": "favor favour for",
    }.items()
    for turn in turns.split()
)
_DECLINED_SECTIONS = ("alternative", "rejected", "out of scope", "non-goal", "not doing", "context")
_PARTICLES, _PARTICLE_REACH = _set("out off up apart back again into"), 6
_MAX_CHARACTERS = 8_000
REFUSED = "!"  # what holds the words after "not", "never" and the like
CLIPPED = 5  # letters, from which the start of a word stands for it: proto, config


class Word:
    def __init__(self, spelling: str, wholes: set[str]) -> None:
        self.spelling = spelling
        self.stem = stem(spelling)
        self.wholes = wholes  # the names that it is part of
        self.forms = wholes | {self.stem}  # with those, and the pairs that it is part of
        self.is_content = spelling not in words.STOP_WORDS and spelling not in PREPOSITIONS
        self.is_content &= len(spelling) > 1 and not spelling.isdigit()
        self.held_by = ""  # what keeps it from being proposed: a verb's stem, or a mark
        self.preposition = ""
        self.article = ""  # of the noun phrase that it is in
        self.is_code = False  # part of a path, or of a name that only a program would have
        self.is_in_name = False
        self.continues_name = False  # as the second part of localStorage does
        self.is_adopted = False  # as in "let's use it"
        self.opens_clause = False
        self.clause = 0  # which of its sentence's
        self.is_capitalised = False  # other than at the start


def clipped(form: str) -> str:
    """Return the form that a word shares with its abbreviation."""
    return form[:CLIPPED] + "…"


def with_clipped(forms: set[str]) -> set[str]:
    return forms.union(map(clipped, forms))


def has_any(ways: list[list[list[str]]], forms: set[str]) -> bool:
    """Whether, for one of the ways, a form of each of its lists is said."""
    return any(not any(map(forms.isdisjoint, way)) for way in ways)


def words_of(sentence: str) -> list[Word]:
    found: list[Word] = []
    is_opening = True
    for chunk in sentence.split():
        parts, wholes = terms.spellings(chunk)
        bare = chunk.strip("`'\",.;:?!")
        is_code = not set("_/(").isdisjoint(bare[1:]) or ("." in bare[:-3] or bare.endswith(".py"))
        for number, part in enumerate(parts):
            word = Word(part, {stem(whole) for whole in wholes})
            word.is_code = is_code
            word.is_in_name = bool(wholes and parts[1:]) and set("-/=").isdisjoint(chunk)
            word.continues_name = word.is_in_name and number > 0 and "." not in bare[:-3]
            word.opens_clause, is_opening = is_opening or part in _JOINING, False
            word.clause = found[-1].clause + word.opens_clause if found else 0
            word.is_capitalised = bool(found) and chunk[0].isupper()
            if found and not word.opens_clause:
                pair = {f"{found[-1].stem} {word.stem}", stem(found[-1].spelling + part)}
                word.forms |= pair
                found[-1].forms |= pair
            found.append(word)
            if part in _PARTICLES:
                _join_to_its_verb(found)
        is_opening |= chunk[-1] in ",:—–" or chunk in ("-", "--")
    return found


def _join_to_its_verb(found: list[Word]) -> None:
    """Pair the last word, a particle as in "pull the links out", with the words before it."""
    for word in reversed(found[-_PARTICLE_REACH:-1]):
        word.forms.add(f"{word.stem} {found[-1].stem}")
        if word.opens_clause:
            break


def read(text: str, is_plan: bool) -> list[list[Word]]:
    """Return each sentence's words, marked as proposed or held. In a plan, a statement proposes."""
    kept: list[list[Word]] = []
    is_declined = False
    for line in markdown.lines(text[:_MAX_CHARACTERS]):
        if line.marker.startswith("#"):
            is_declined = any(name in line.text.lower() for name in _DECLINED_SECTIONS)
        # What is pasted into a prompt is somebody else's words.
        if not is_declined and (is_plan or line.role not in ("code", "quote")):
            kept += filter(None, map(words_of, sentences.statements(line.text or line.code)))
    previous: list[Word] = []
    for sentence in kept:
        starts = [place for place, word in enumerate(sentence) if word.opens_clause]
        held = ""
        for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True):
            held = _mark(sentence[start:end], is_plan, held)
            _adopt_what_it_stands_for(sentence[start:end], previous)
            previous = sentence[start:end]
    return kept


def turns_down(prompt: str, wanted: list[str], rejection: str) -> bool:
    """Return whether a prompt refuses or removes most of some terms, as "drop Redis" does."""
    own = {word.stem for word in words_of(rejection[:200])[:3]}  # removing may be what was rejected
    refusing = {REFUSED, "from"} | (_REMOVING if own.isdisjoint(_REMOVING) else set())
    said = [word for sentence in read(prompt, False) for word in sentence if word.stem in wanted]
    kept = {word.stem for word in said if word.held_by not in refusing}
    return len(kept) * 2 < len({word.stem for word in said})


def _adopt_what_it_stands_for(clause: list[Word], previous: list[Word]) -> None:
    """Mark what a closing "it" refers to as adopted: "Vite is faster, let's move to it"."""
    last = clause[-1]
    is_taken_up = last.spelling == "it" and last.is_adopted and not last.held_by
    if is_taken_up and previous and previous[0].held_by == "?":
        previous[0].held_by, previous[0].is_adopted = "", True


def _is_past(spellings: list[str], place: int) -> bool:
    is_done = spellings[place].endswith("ed") and not spellings[place].endswith("eed")
    return is_done and spellings[max(place - 1, 0)] in ("we", "i", "you", "they", "already", "ve")


def _mark(clause: list[Word], is_plan: bool, before: str) -> str:
    """Mark what holds or adopts each word, and return what holds the last. `before` held the one before."""
    spellings = [word.spelling for word in clause]
    spaced = f" {' '.join(spellings)} "
    is_offer = any(offer in spaced for offer in _OFFERS)
    is_suggested = (
        is_offer or not SUGGESTING.isdisjoint(spellings) or any(o in spaced for o in _LEAVE)
    )
    opening = next((word for word in spellings if word not in _JOINING), "")
    verb = next((w for w in spellings if w not in _LEADING and w not in SUGGESTING and w[1:]), "")
    is_question = opening in _ASKING and not (is_suggested and opening != "why") and not is_offer
    stating = [n for n, word in enumerate(spellings) if word in _STATING or _is_past(spellings, n)]
    # "Add a cache that is shared" orders something, whatever it goes on to state.
    is_aside = bool(stating) and not {"that", "which", "when", "if", "until"}.isdisjoint(
        spellings[1 : stating[0]]
    )
    is_report = (bool(stating) or opening in _SUBJECTS) and not (
        is_suggested or is_plan or is_aside
    )
    if is_question or is_report or spellings[0] in ("because", "since"):
        held = "?"
    else:  # "remove Redis and Kafka"
        held = (
            before
            if spellings[0] in ("and", "or") and len(spellings) <= 3 and verb not in _ADOPTING
            else ""
        )
    preposition, article, is_adopting = "", "", False
    for place, word in enumerate(clause):
        spelling = word.spelling
        is_turn = spelling in _RETURNING or (held, spelling) in _TURNS
        is_remedy = spelling == "by" and verb in ("avoid", "stop") and held == REFUSED
        if is_remedy or (is_turn and held not in ("?", REFUSED)):
            held = ""
        is_swap = not SWAPPING.isdisjoint(
            stem(before)
            for before in spellings[max(place - 8, 0) : place]
            if spelling in ("from", "to")
        )
        is_excused = is_offer and "why" in spellings[max(place - 1, 0) : place]
        if (
            spelling in _REFUSING
            and not is_excused
            and spellings[place:] != ["instead"]
            and held != "?"
        ):
            held = REFUSED if spelling != "instead" or spellings[place + 1] == "of" else held
        elif not held and (spelling == "without" or (spelling == "from" and is_swap)):
            held = "from"
        word.held_by, word.preposition, word.is_adopted = held, preposition, is_adopting
        if spelling == verb and spelling in _TENDING and not held:
            after = "".join(spellings[place + 1 : place + 2])
            is_feature = spelling in ("show", "list") and after not in ("me", "us", "all")
            held = "" if is_feature or after in ("in", "into") else word.stem
        word.article = article
        article = spelling if spelling in _ARTICLES else article if word.is_content else ""
        preposition = spelling if spelling in PREPOSITIONS else preposition
        is_adopting = spelling in _ADOPTING or (is_adopting and spelling in _PASSED_OVER)
        is_adopting |= spelling in ("with", "via") or (spelling == "to" and is_swap)
    return held
