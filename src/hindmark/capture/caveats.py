"""What an agent's answer says that it does not know, or did not check."""

from __future__ import annotations

import re

from hindmark.language import markdown, sentences

_DOUBT = re.compile(
    r"(?i)\b(?:i(?:'m| am) (?:not (?:\w+ |100% )?(?:sure|certain)|un(?:sure|certain)|assuming|guessing)"
    r"|(?:it's|it is|remains) (?:still )?(?:unclear|not clear) (?:whether|if|why|how)|i assumed?\b"
    r"|i (?:haven't|have not|couldn't|could not|can't|cannot|didn't|did not|was(?:n't| not) able to)"
    r" (?:\w+ )?(?:verif(?:y|ied)|test(?:ed)?|confirm(?:ed)?)\b|(?:is|are|remains?) (?:untested|unverified)"
    r"|(?:haven't|have not|couldn't|could not|didn't|did not) run (?:\w+ ){0,3}tests"
    r"|tests (?:were |have |are )?(?:not|n't) (?:been )?run|(?:one|a) caveat)"
)


def doubts(answer: str) -> list[str]:
    """Return the sentences in which the agent says that it does not know, or did not check."""
    if not _DOUBT.search(answer):
        return []
    own = [sentence for line in markdown.prose(answer) for sentence in sentences.split(line.text)]
    return [sentence for sentence in own if _DOUBT.search(sentence)][:3]
