import pytest

from hindmark.capture import drafts
from tests.capture.test_transcripts import texts
from tests.redaction.test_redact import BEGIN, BODY
from tests.support.transcript import Transcript

# What was said, and what other rules of redaction stored of it.
REWORDED = [
    ("Use DB_PASSWORD=k9jm(hG1 here", "Use DB_PASSWORD=k9jm(hG1 here"),
    (f"It starts with {BEGIN} or fails", "It starts with [redacted]"),
    (f"acme_{BODY}", f"acme_{BODY}"),
    ("password: red fox jumps high\nThen go", "password: [redacted] fox jumps high\nThen go"),
]


@pytest.mark.parametrize("hooks_name_turns", [True, False])
def test_words_stored_under_other_rules_of_redaction_are_not_stored_again(
    repo, monkeypatch, hooks_name_turns
):
    session = repo.session()
    transcript = Transcript(repo.path, session.id)
    with monkeypatch.context() as patch:
        patch.setattr(drafts, "prose", lambda words: words)
        for number, (said, stored) in enumerate(REWORDED):
            session.turn = f"turn-{number}" if hooks_name_turns else None
            session.send("UserPromptSubmit", prompt=stored)
            session.answer(stored)
            transcript.prompt(said, f"turn-{number}").say(said)
    assert len(texts(repo)) == 2 * len(REWORDED)


def test_other_words_in_the_same_turn_are_still_stored(repo):
    transcript = (
        Transcript(repo.path).prompt(f"ghp_{BODY}", "turn").prompt("A=1 TOKEN=" + BODY, "turn")
    )
    assert len(texts(repo)) == 2
    transcript.bash("make").bash("make test")
    transcript.prompt("Also add VAT", "turn").prompt("A=2 TOKEN=" + BODY, "turn")
    assert texts(repo)[-2:] == ["Also add VAT", "A=2 TOKEN=[redacted]"]
