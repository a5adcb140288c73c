"""Claude Code's command line, read just well enough to tell where it asks to continue."""

from __future__ import annotations

# Any other option is taken to need a value, so one that is new to us never loses its value.
_NEED_NO_VALUE = frozenset(
    """--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --background
    --bare --bg --brief --chrome --dangerously-skip-permissions --debug --desktop
    --disable-slash-commands --exclude-dynamic-system-prompt-sections --fork-session
    --forward-subagent-text --ide --include-hook-events --include-partial-messages --no-chrome
    --no-session-persistence --print --prompt-suggestions --remote-control --replay-user-messages
    --restricted --safe-mode --strict-mcp-config --tmux --verbose -d""".split()
)
# These choose the session or the branch by themselves, or start no session.
_LEAVE_NO_CHOICE = frozenset(
    "--cloud --from-pr --help --resume --teleport --version --worktree -h -r -v -w".split()
)
_COMMANDS = frozenset(
    """accept-program agents attach auth auto-mode config doctor gateway import install kill logs
    mcp plugin plugins purge remote-control respawn rm setup-token stop ultrareview update
    upgrade""".split()
)
_ID_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_")


def is_session_id(word: str) -> bool:
    """Return whether the client could take the word for nothing else, such as an option or a path."""
    return word[:1].isalnum() and len(word) <= 128 and set(word) <= _ID_CHARACTERS


def to_resume(session: str) -> list[str]:
    """Return the arguments that resume a session. The client finds it by its id from any folder."""
    if not is_session_id(session):
        raise ValueError(f"{session!r} is not a session id")
    return ["--resume", session]


def continues(words: list[str]) -> bool:
    return bool(_continuing_places(words))


def resuming(words: list[str], session: str) -> list[str]:
    """Return the words, with the request to continue turned into one to resume this session."""
    places, rewritten = _continuing_places(words), list(words)
    for place in reversed(places):  # every one must go: a `-c` that is left wins over `--resume`
        switches, rest = _split(words[place])
        rewritten[place : place + 1] = [
            *(to_resume(session) if place == places[0] else []),
            *(["-p"] if "p" in switches else []),
            *([rest] if rest not in ("", "--continue") else []),
        ]
    return rewritten


def _continuing_places(words: list[str]) -> list[int]:
    if words and _may_be_command(words[0]):
        return []
    places, is_value = [], False
    for place, word in enumerate(words):
        if word == "--":
            break
        if is_value:
            is_value = False
        elif word in _COMMANDS:
            return []
        elif word.startswith("-") and word != "-":
            switches, rest = _split(word)
            name = rest.partition("=")[0] if rest.startswith("--") else rest[:2]
            if name in _LEAVE_NO_CHOICE:
                return []
            if "c" in switches or word == "--continue":
                places.append(place)
            is_value = rest == name and name not in ("", "--continue", *_NEED_NO_VALUE)
    return places


def _may_be_command(word: str) -> bool:
    """Return whether a word could be a command. The client has some that its help does not list."""
    return word[:1].isalpha() and word.isascii() and word.islower() and is_session_id(word)


def _split(option: str) -> tuple[str, str]:
    """Short options can be run together: `-pcn` is the switches `pc`, and then `-n`."""
    rest = option[1:].lstrip("cp")
    return option[1 : len(option) - len(rest)], rest and "-" + rest
