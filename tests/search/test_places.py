"""A hit in a session names its turn, and the session opens there."""

import pytest

from tests.support.recall import call_tool
from tests.support.transcript import Transcript

PROPOSAL = "I propose moving the outbox to Kafka with a compacted topic."
REFUSAL = "No, too heavy. Keep it in Postgres."


@pytest.fixture
def long(repo):
    session = Transcript(repo.path, "long")
    for number in range(1, 21):
        if number == 12:
            session.prompt("How could deliveries scale?")
            session.say("Some thoughts first. " * 300 + PROPOSAL)
        elif number == 13:
            session.prompt(REFUSAL).edit("outbox_relay.py").say("It stays in a table.")
        else:
            session.prompt(f"Tidy module {number}").edit(f"m{number}.py").say("🙂 Tidied. " * 250)
    repo.run("index")
    return repo


def test_a_hit_names_its_turn_and_carries_the_users_reply(long):
    (hit,) = long.json("search", "Kafka compacted topic")["items"]
    assert (hit["turn"], hit["turn_count"], hit["reply"]) == (12, 20, REFUSAL)
    assert hit["excerpt"].endswith(PROPOSAL) and hit["text"].startswith(hit["excerpt"])

    printed = long.run("search", "Kafka compacted topic")
    assert "turn 12 of 20" in printed
    assert printed.index("Match") < printed.index("Reply") < printed.index("Asked")
    for line in (
        call_tool(long, "recall", query="Kafka compacted topic"),
        long.session().prompt("Did we discuss a compacted Kafka topic?"),
    ):
        assert 'turn 12 of 20): on this: "' in line
        assert f'{PROPOSAL}"; the user then said: "{REFUSAL}"' in line


@pytest.mark.parametrize("query", ["too heavy Postgres", "outbox_relay.py"])
def test_a_match_in_the_next_prompt_or_its_actions_is_in_the_next_turn(long, query):
    assert long.json("search", query)["items"][0]["turn"] == 13


def test_a_hit_gives_what_was_learned_on_its_subject(long):
    for text in ("Kafka for the outbox", "Tabs for indentation"):
        call_tool(long, "remember", session="long", text=text, kind="rejection")

    (hit,) = long.json("search", "Kafka compacted topic", "--kind", "session")["items"]

    assert [memory["text"] for memory in hit["learned"]] == ["Kafka for the outbox"]
    assert "learned: Kafka for the outbox (m-" in call_tool(long, "recall", query="Kafka topic")
    call_tool(long, "remember", session="long", text="A compacted Kafka topic", kind="rejection")
    (hit,) = long.json("search", "Kafka compacted topic", "--kind", "session")["items"]
    assert [memory["text"] for memory in hit["learned"]] == ["A compacted Kafka topic"]


@pytest.mark.slow
@pytest.mark.parametrize("at", ["12", "turn 12", "kafka topics"])
def test_a_session_opens_at_a_turn_or_at_some_words(long, at):
    shown = long.json("show", "long", "--at", at)
    assert (shown["at"], [turn["number"] for turn in shown["turns"]]) == (12, [11, 12, 13])

    for text in (
        long.run("show", "long", "--at", at),
        long.run("show", "long", "--at", at, "--json"),
        call_tool(long, "recall", id="long", query=at),
    ):
        assert len(text) < 6_000 and REFUSAL in text and "Kafka" in text


def test_the_first_and_the_last_turn_have_one_neighbour(long):
    opened = (long.json("show", "long", "--at", at)["turns"] for at in (1, 20))
    assert [[turn["number"] for turn in turns] for turns in opened] == [[1, 2], [19, 20]]


def test_a_place_that_is_not_there_is_an_error(long):
    for at in ("zebra", "99", "0", ""):
        assert (
            "none of the session's 20 turns matches" in long.attempt("show", "long", "--at", at).err
        )
    memory = long.json("remember", "Prices are in cents")["id"]
    assert "is no session" in long.attempt("show", memory, "--at", "1").err
