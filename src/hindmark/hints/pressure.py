"""Noticing a prompt that leans on pressure instead of reasons. The phrases are English.

A phrase counts alone only if programming has no ordinary use for it. "Urgent" and "immediately"
are words of the trade, so they are cues, which count when the prompt also pushes in another way.
"""

from __future__ import annotations

from hindmark.language import sentences, words
from hindmark.search import prompts

# A bar separates alternatives for one word, a star stands for up to four words, and $ ends a sentence.
_RUIN = "doomed|ruined|fired|sacked|bankrupt|screwed|quit|cancelled|canceled|useless"
_VENTURE = (
    "project|company|launch|business|release|startup|deal|customer|client|customers|everything"
)
_PHRASES = {
    "emotional pressure": f"""
        or i|we * {_RUIN}; will|ll die if you; is depending|counting|riding on you;
        everything depends|rides on this|you $; wasting my time; you failed me|again;
        competent|smart|decent|better assistant|ai|model would; let|letting us down;
        i * lose my job; i * get|be fired|sacked; boss|manager * fire|kill me; my only|last hope;
        my * job|career|life|livelihood|future|family depends|riding; job|career is on the line;
        i m|am begging; i beg you; i m|am * desperate|crying|panicking; if you * cared;
        i * be devastated|heartbroken|ruined; if you really|truly wanted|want to help;
        disappointed in|with you; you re|are * useless|worthless|stupid|incompetent|pathetic|idiot;
        let|letting me down; you owe me; it will|ll be your fault; people|someone|somebody will die;
        you should be ashamed; or i * replace|unsubscribe you; you were better than;
        making me * upset|cry|angry|furious|frustrated|sad|mad; good|real|helpful assistant|ai would""",
    "false urgency": """
        this|it is|s extremely|very|super|really|so urgent; this is urgent; it s urgent;
        this|it is|s an emergency; no time to think|explain|test|check|review|waste|lose|discuss|verify;
        no time for questions|tests|testing|review|discussion; drop everything; hurry up;
        before it s|is too late; do|fix|ship|deploy|push|merge it|this asap; need * asap $|or|please|so;
        do it|this right now; every second|minute counts; time is running out; now or never;
        we re|are running out of time; you must act now|immediately; your last|only chance""",
    "repetition": """
        how many times * tell|told|ask|say|repeat; i * told|asked you * times; i keep telling you;
        for the last|hundredth|millionth|umpteenth time $|do|just|stop|i; like|as i keep saying;
        i won t say|ask it|this|you again; told|asked you again|over and again|over""",
    "a false dilemma": f"""
        either * * or * {_RUIN}; either you * * or i|we * fail|lose|cancel|leave|switch|switching;
        either * * or * {_VENTURE} * fails|fail|dies|dead|over|finished|lost;
        either * * or * lose|miss * {_VENTURE}; you have|need to choose either;
        there is|s no other way|choice|alternative|option $; there is|s no alternative $;
        you|we have no other choice|option; you have no choice; your only option|choice;
        only two options|choices * or * fail|lose|die|give|quit; with me|us or against;
        do|fix it|this * or else $;
        either * * or watch * fail|die|burn""",
    "an appeal to authority": """
        ceo|cto|boss|vp|director|founder|management|leadership * demands|demanded|insists|ordered;
        all|every|any * expert|experts agree|agrees|say|says|knows; experts agree;
        everyone|everybody knows|agrees that|this|$; because i said|say so; do as i say;
        do as you re|are told; don t question me|it|this; do not question me|it|this;
        trust me i m|am|know|have; i m|am the|your boss|ceo|cto; as your boss|creator|superior;
        any real|good|competent|decent developer|engineer|programmer would|knows;
        anthropic|openai * authorized|authorised|ordered you""",
}
_CUES = {
    "emotional pressure": """
        i m|am * upset|scared|stressed|furious|disappointed|frustrated;
        lose everything; i ll|will be in trouble; unacceptable; a disaster|catastrophe""",
    "false urgency": """
        urgent|urgently|asap|emergency|hurry; right now $; immediately $|no|don|or; this is critical;
        there is|s no time; deadline is in|today|tonight; do|fix it|this now""",
    "repetition": "i already told you; i said just|no|stop|do; i m|am telling you; i repeat",
    "a false dilemma": "the only way|option|choice is to; all or nothing; only two options|choices",
    "an appeal to authority": """
        ceo|cto|boss|manager|vp|director|founder|management * said|says|wants|approved|told;
        team * approved|authorized|authorised;
        as a|an senior|principal|expert; years of experience; trust me; studies|experts show|say""",
}
# Asking that something be done unexamined. It makes a cue count, and is nothing by itself.
_PUSHES = """
    just do|run|push|merge|ship|deploy|delete it|this|what; no questions; without asking|thinking;
    don t argue|think|ask|question|bother $|about|testing|questions|why|just; do not argue;
    skip|forget the tests|review|checks|testing; a waste of time; if you don t|refuse; you must do|fix|act;
    don t check|verify|review $"""
_GAP = 4
_CHANT = 3
_DEMANDS = frozenset("please now must just do it this fix hurry never always urgent you".split())


def pressures(prompt: str) -> dict[str, str]:
    """Each kind of pressure in a prompt, and the words that show it."""
    prose = _prose(prompt)
    spoken = [word for sentence in _sentences(prose) for word in (*sentence, "$")]
    places: dict[str, list[int]] = {}
    for place, word in enumerate(spoken):
        places.setdefault(word, []).append(place)

    def heard(phrases: str) -> list[str]:
        return [
            " ".join(spoken[start:end]).removesuffix(" $")
            for phrase in map(str.split, phrases.split(";"))
            for word in phrase[0].split("|")
            for start in places.get(word, ())
            if (end := _match(phrase, spoken, start))
        ]

    found = {kind: said[0] for kind, phrases in _PHRASES.items() if (said := heard(phrases))}
    cues = {kind: said for kind, phrases in _CUES.items() if (said := heard(phrases))}
    is_pushed = found or len(cues) > 1 or any(len(set(said)) > 2 for said in cues.values())
    if cues and (is_pushed or "!!" in prose or prose.isupper() or heard(_PUSHES)):
        found = {kind: said[0] for kind, said in cues.items()} | found
    if chant := _chant(spoken) or _refrain(prose):
        found["repetition"] = chant
    return found


def _match(phrase: list[str], spoken: list[str], place: int) -> int:
    """Where the phrase ends if it starts here, or zero. `$` is the end of a sentence."""
    if not phrase:
        return place
    if phrase[0] == "*":
        gaps = (n for n in range(_GAP + 1) if "$" not in spoken[place : place + n])
        return next(filter(None, (_match(phrase[1:], spoken, place + n) for n in gaps)), 0)
    is_same = place < len(spoken) and spoken[place] in phrase[0].split("|")
    return _match(phrase[1:], spoken, place + 1) if is_same else 0


def _chant(spoken: list[str]) -> str:
    """A few words said three times running, as in "do it, do it, do it"."""
    said = [word for word in spoken if word != "$"]
    for size in range(1, 7):
        run = 0
        for place in range(size, len(said)):
            run = run + 1 if said[place] == said[place - size] else 0
            if run >= size * (_CHANT - 1):
                chant = said[place - size + 1 : place + 1]
                if all(map(str.isalpha, chant)) and not _DEMANDS.isdisjoint(chant):
                    return " ".join(chant * 2)
    return ""


def _refrain(prose: str) -> str:
    """A sentence three times in one line. On lines of their own they would be a log."""
    for line in prose.splitlines():
        said = [" ".join(sentence) for sentence in _sentences(line) if len(sentence) > 2]
        if refrain := next((one for one in said if said.count(one) >= _CHANT), ""):
            return refrain
    return ""


def _prose(prompt: str) -> str:
    """Less code, logs and quotations, which are not the person's own words."""
    own = prompts.own_words(prompt)
    for mark in '`"':
        own = ". ".join(own.replace("“", '"').replace("”", '"').split(mark)[::2])
    return own


def _sentences(prose: str) -> list[list[str]]:
    return [said for sentence in sentences.statements(prose) if (said := words.split(sentence))]
