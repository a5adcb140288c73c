"""Set-up's one question about learning, and its offer of a first result."""

from __future__ import annotations

from collections.abc import Sequence

from hindmark.actions.learn import Wanted
from hindmark.cli import learn, output
from hindmark.clients import adapters
from hindmark.learning import model
from hindmark.setup import configure
from hindmark.store.project import Project

_LATEST = 5


def settle(here: Project, clients: Sequence[str], scope: str, consents: bool, yes: bool) -> None:
    """Turn learning on if the user consents, and then offer this project's latest sessions."""
    settings = here.settings()
    is_open = settings.sources["learn.enabled"] == "default"
    if not (consents or is_open) or (scope != "user" and not settings["enabled"]):
        return
    if not (consents or output.can_ask(yes)):
        output.say(
            "Learning is off. `hindmark setup --learn` has your agent read finished sessions."
        )
        return
    own = [client for client in clients if client in adapters.HOOKED] or [adapters.DEFAULT]
    programs = " or ".join(
        dict.fromkeys(str(model.program_for(settings, client)) for client in own)
    )
    reach = "in every project that you work in" if scope == "user" else "in this project"
    output.prose(
        f"\nHindmark can learn what you decide, reject and correct. When a session has ended, it"
        f" sends what you and the agent said, less secrets and tool output, to {programs} in the"
        f" background. Earlier sessions follow, {reach}. That uses your plan or credit, for at most"
        f" {settings['learn.daily_characters']:,} characters a day.",
        hang=0,
    )
    consents = consents or output.confirm("Learn from your sessions?")
    configure.put(here, "user" if scope == "user" else "local", "learn.enabled", consents)
    settings = here.settings()
    if not consents:
        output.say("Learning is off. `hindmark learn` still reads the sessions that you choose.")
    elif settings["enabled"] and settings["learn.enabled"] and here.exists:
        _offer_latest(here, yes)


def _offer_latest(here: Project, yes: bool) -> None:
    if not (plan := learn.plan_for(here, Wanted(limit=_LATEST))):
        return
    if not (yes or output.can_ask(yes)):
        output.say(f"`hindmark learn --limit {_LATEST}` reads this project's latest sessions now.")
        return
    output.note(learn.offer(plan))
    if yes or output.confirm("Learn from this project's latest sessions now?"):
        output.say(f"\nWhat {here.name}'s sessions teach:", "bold")
        learn.carry_out(here, plan, again=False, json=False)  # set-up is done even if this fails
