"""The `secrets` guard. It needs no store, so that it works when they are broken."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable

from hindmark import jsontext, text
from hindmark.clients.activity import Tool, Verdict
from hindmark.config import Settings
from hindmark.git.untracked import Tracked
from hindmark.guards import effects
from hindmark.guards.effects import Effect
from hindmark.secret_files import Rules

_DOING = {"read": "read", "write": "write", "move": "move", "remove": "delete"}


def judge(tool: Tool, folder: str, root: str, settings: Settings) -> Verdict | None:
    """Return a denial if the call would change a secret file, or read one where that is denied."""
    rules = Rules(settings["guards.secrets.deny"], settings["guards.secrets.allow"], root)
    tracked = Tracked(root)
    for effect, path in effects_of(tool, folder):
        if effect == "fill" or (effect == "read" and not settings["guards.secrets.reads"]):
            continue
        if secret := _secret_at(effect, path, rules, tracked):
            return _denial(effect, rules.shown(secret), settings["guards.secrets.allow"])
    return None


def _secret_at(effect: Effect, path: str, rules: Rules, tracked: Tracked) -> str | None:
    """Return the secret file that an effect on a path would reach."""
    if effect in ("read", "write"):
        return rules.reached_through(path)
    if os.path.islink(path) and not path.endswith(os.sep):  # only the link goes, not its target
        return path if rules.is_secret(path) else None
    if not os.path.isdir(path):
        return rules.reached_through(path)
    # What git keeps is not lost with its folder.
    is_kept = tracked.has if effect == "move" else tracked.can_restore
    return next((secret for secret in rules.directly_in(path) if not is_kept(secret)), None)


def effects_of(tool: Tool, folder: str) -> Iterable[tuple[Effect, str]]:
    """Return each effect that a call would have, with the absolute path that it is on."""
    if tool.action == "command":
        return effects.of(effects.commands_of(tool.text), folder)
    effect: Effect = "write" if tool.action == "edit" else "read"
    return [(effect, os.path.join(folder, os.path.expanduser(path))) for path in tool.paths]


def _denial(effect: Effect, name: str, allowed: list[str]) -> Verdict:
    patterns = [*allowed, text.one_line(name)[-300:]]
    is_plain = not any("," in pattern or pattern.startswith(("[", "-")) for pattern in patterns)
    value = shlex.quote(",".join(patterns) if is_plain else jsontext.dumps(patterns))
    return Verdict(
        "secrets",
        "deny",
        f"Hindmark's secrets guard denied this: it would {_DOING[effect]} {patterns[-1]}, a secret"
        " file. Do not try another way; tell the user what is needed. They can do it themselves,"
        f" or allow it with `hindmark config set guards.secrets.allow {value} --scope local`.",
    )
