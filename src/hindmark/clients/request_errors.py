"""Recognising what a client prints in the model's place when a request fails."""

from __future__ import annotations

import re

_CLIENT_ERROR = re.compile(
    r"\[?API Error(?: \(.{1,80}\))?(?:: (?:\d{3}(?: (?:[{<A-Z]|status code).*)?|\D.*))?$"
    r"|(?:Prompt is too long|Request timed out|Credit balance is too low|Invalid API key"
    r"|Not logged in|You've hit your (?:\w+ )?limit|(?:Claude AI usage|5-hour|Weekly) limit reached)"
    r"(?:\.| ?[·∙|].*)?$"
)
_LONGEST_ERROR = 1_000


def is_client_error(answer: str) -> bool:
    """Return whether an answer is such a message, which a hook gets as if the model had sent it."""
    return len(answer) <= _LONGEST_ERROR and bool(_CLIENT_ERROR.match(answer))
