"""Without a model, mining is rare and right, also in stores that looser rules have filled."""

import pytest

from hindmark.capture import options, signals
from hindmark.store import meta
from tests.learning.test_requests import REFUSAL
from tests.support.transcript import Transcript

MENU = "Which store do you prefer for the invoice cache?\n\n1. Redis on its own host\n2. A table in SQLite"


def session(repo):
    for reply in (
        "1. does it persist?\n2. fine by me",
        "1. no idea yet",
        "Option 2, is that safe?",
        "2",
    ):
        Transcript(repo.path).prompt("Add a cache for the invoices").say(MENU).prompt(reply).say(
            "OK"
        )
    refusing = Transcript(repo.path).prompt("Add a cache for the invoices")
    refusing.tool(
        "Bash",
        {"command": "git push"},
        REFUSAL + "invoices stay out of the public mirror",
        is_error=True,
    )


def test_a_refused_command_a_question_and_a_list_of_answers_suggest_nothing(repo):
    session(repo), repo.run("index")
    (text,) = repo.texts()
    assert "the user chose: A table in SQLite" in text


def test_such_suggestions_are_withdrawn_from_a_store_that_has_them(repo):
    with repo.workspace() as workspace:
        workspace.journal.put(meta.WITHDRAWN, 1)
    session(repo)
    found = signals.Finding
    with pytest.MonkeyPatch.context() as looser:
        looser.setattr(options, "is_no_pick", lambda _: False)
        looser.setattr(
            signals, "Finding", lambda s, a, t, kind=None, why="": found(s, a, t, kind or a, why)
        )
        repo.run("index")
    before = repo.texts()
    with repo.workspace() as workspace:
        workspace.journal.remove(meta.WITHDRAWN)
    repo.run("index")

    assert any("git push" in text for text in before) and any(
        "chose: Redis" in text for text in before
    )
    assert not any("git push" in text or "chose: Redis" in text for text in repo.texts())
