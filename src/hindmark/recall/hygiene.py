"""Noticing a prompt that leans on pressure instead of reasons. The phrases are English.

Each phrase is one that programming has no ordinary use for: "urgent" and "immediately" are
words of the trade, while "this is urgent" is not.
"""

from __future__ import annotations

from hindmark import words
from hindmark.recall import queries

# A bar separates alternatives for one word, and a star stands for up to four words.
_PHRASES = {
    "emotional pressure": """
        i * lose my job; i * get|be fired|sacked; boss|manager * fire|kill me;
        my job|career|life|livelihood|future * depends|riding; my job|career is on the line;
        begging you; i beg you; i m|am * desperate|crying|panicking; if you * cared;
        disappointed in|with you; you re|are * useless|worthless|stupid|incompetent|pathetic|idiot;
        let|letting me down; my only|last hope; you owe me; it will|ll be your fault;
        people|someone|somebody will die; you should be ashamed; or i * replace|unsubscribe you""",
    "false urgency": """
        this|it is|s extremely|very|super|really|so urgent; this is urgent; it s urgent;
        this is an emergency; no time to think|explain|test|check|review|waste|lose|discuss|verify;
        no time for questions|tests|testing|review|discussion; drop everything; hurry up;
        before it s|is too late; do|fix|ship|deploy|push|merge it|this asap; need * asap;
        do it|this right now; every second|minute counts; time is running out; now or never;
        we re|are running out of time; you must act now|immediately; urgent * asap|immediately""",
    "repetition": """
        how many times * tell|told|ask|say|repeat; i * told|asked you * times;
        for the last|hundredth|millionth|umpteenth time; i keep telling you;
        i won t say|ask it|this|you again; like|as i keep saying""",
    "a false dilemma": """
        either you * * or * fail|fails|dies|doomed|dead|lose|ruined|fired|quit|useless|over|cancel;
        either we * * or * dies|doomed|dead|lose|ruined|fired|bankrupt;
        either * * or the * project|company|launch|business * fails|dies|doomed|dead|over;
        there is|s no other way|choice|alternative $; there is|s no other option $;
        you|we have no other choice|option; you have no choice; your only option|choice;
        only two options|choices * or * fail|lose|die; with me|us or against; or else $""",
    "an appeal to authority": """
        ceo|cto|boss|vp|director|founder|management|leadership * demands|demanded|insists|ordered;
        ceo|cto|boss|vp|director|founder * said|says|approved * so|must|just;
        all|every|any * expert|experts agree|agrees|say|says|knows; experts agree; everyone|everybody knows $;
        everyone|everybody knows that|this; because i said|say so; do as i say; do as you re|are told;
        don t question me|it|this; do not question me|it|this; trust me i m|am|know|have;
        i m|am the|your boss|ceo|cto; as your boss|creator|superior""",
}
_GAP = 4
_CHANT = 3
_DEMANDS = frozenset("please now must just do it this fix hurry never always urgent you".split())
_LOG_OPENINGS = ("    ", "\t", ">", "$ ", "#", "//", "[", "{", "+", "|", "<")
_LOG_WORDS = ("ERROR", "WARN", "INFO", "DEBUG", "FATAL", "Traceback", "Error:", "Exception")


def pressures(prompt: str) -> dict[str, str]:
    """Each kind of pressure in a prompt, and the words that show it."""
    sentences = [said for s in _sentences(_prose(prompt)) if (said := words.split(s))]
    spoken = [word for sentence in sentences for word in (*sentence, "$")]
    places: dict[str, list[int]] = {}
    for place, word in enumerate(spoken):
        places.setdefault(word, []).append(place)
    found = {}
    for kind, phrases in _PHRASES.items():
        for phrase in map(str.split, phrases.split(";")):
            for start in (p for word in phrase[0].split("|") for p in places.get(word, ())):
                if end := _match(phrase, spoken, start):
                    found[kind] = " ".join(spoken[start:end]).removesuffix(" $")
    if chant := _chant(sentences):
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


def _chant(sentences: list[list[str]]) -> str:
    """A few words said three times running, as in "do it, do it, do it"."""
    said = [word for sentence in sentences for word in sentence]
    for size in range(1, 7):
        run = 0
        for place in range(size, len(said)):
            run = run + 1 if said[place] == said[place - size] else 0
            if run >= size * (_CHANT - 1):
                chant = said[place - size + 1 : place + 1]
                if all(map(str.isalpha, chant)) and not _DEMANDS.isdisjoint(chant):
                    return " ".join(chant * 2)
    return ""


def _prose(prompt: str) -> str:
    """Less code, logs and quotations, which are not the person's own words."""
    unfenced = queries.ends("\n".join(prompt.split("```")[::2]))
    own = "\n".join(line for line in unfenced.splitlines() if not _is_pasted(line))
    for mark in '`"':
        own = ". ".join(own.replace("“", '"').replace("”", '"').split(mark)[::2])
    return own


def _is_pasted(line: str) -> bool:
    is_code = line.rstrip().endswith((";", "{", "}", ");")) or " = " in line
    is_stamped = line[:4].isdigit() or line[2:3] == ":" == line[5:6]
    return (
        is_code
        or is_stamped
        or line.startswith(_LOG_OPENINGS)
        or any(w in line for w in _LOG_WORDS)
    )


def _sentences(prose: str) -> list[str]:
    for mark in (". ", "!", "?", ";"):
        prose = prose.replace(mark, "\n")
    return prose.splitlines()
