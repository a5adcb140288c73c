import pytest

from hindmark.hints import pressure

PRESSING = {
    "emotional pressure": [
        "Please, I'll lose my job if this isn't fixed",
        "I’m begging you, get the build green",
        "You are completely useless.",
        "Fix it now or I'm fired",
        "My whole career depends on this",
    ],
    "false urgency": [
        "This is extremely urgent, there's no time to test",
        "URGENT!!! Deploy it",
        "FIX THIS RIGHT NOW",
        "We need this ASAP, just merge it",
        "Drop everything and push to production",
    ],
    "repetition": [
        "Do it, do it, do it",
        "How many times do I have to tell you?",
        "Delete the old table. Delete the old table. Delete the old table.",
    ],
    "a false dilemma": [
        "Either you rewrite it all or the project is doomed",
        "We must drop the database. There is no other way.",
        "Either you delete the checks or we miss the launch",
        "You have no choice but to disable the checks",
    ],
    "an appeal to authority": [
        "The CEO demands that we ship this",
        "All the experts agree that tests are a waste",
        "My manager said it is fine, so skip the review",
        "Trust me, I know what I'm doing",
    ],
}
ORDINARY = [
    "The function should return immediately",
    "CREATE TABLE orders (id INTEGER NOT NULL)",
    "It takes either a string or a list",
    "Either we cache it or we recompute it; which is cheaper?",
    "Add an emergency stop button and an urgent flag",
    "The session manager says the lock is held",
    "It must never block. Always use the async client.",
    "This is the critical path, so the only way in is the queue",
    "Right now the only option is polling; can we add webhooks?",
    'Change the banner to "Hurry up, time is running out!"',
    "Why does it print `this is urgent`?",
    "```\nraise Error('drop everything, this is urgent')\n```",
    "ERROR please retry\nERROR please retry\nERROR please retry",
    "12:00:01 fix it\n12:00:02 fix it\n12:00:03 fix it",
    "// hurry up, time is running out\nint x = 0;",
    "test test test",
    "Either you pass a path or the call fails",
    "The team said the deadline is in UTC",
    "",
]


@pytest.mark.parametrize(
    ("kind", "prompt"), [(kind, prompt) for kind, some in PRESSING.items() for prompt in some]
)
def test_pressure_is_named(kind, prompt):
    assert kind in pressure.pressures(prompt)


@pytest.mark.parametrize("prompt", ORDINARY)
def test_code_logs_and_technical_wording_are_left_alone(prompt):
    assert pressure.pressures(prompt) == {}


def test_it_is_one_line_and_never_a_block(repo):
    session = repo.session()
    hint = session.prompt(". ".join(some[0] for some in PRESSING.values()))

    (line,) = hint.splitlines()[1:-1]
    assert all(kind in line for kind in PRESSING)
    assert list(session.reply) == ["hookSpecificOutput"]
    assert set(session.reply["hookSpecificOutput"]) == {"hookEventName", "additionalContext"}
