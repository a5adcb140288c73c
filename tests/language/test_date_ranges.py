from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark import clock
from hindmark.search import prompts

BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"


def asked(prompt, now="2026-07-15 10:00"):
    """The default is a Wednesday."""
    return prompts.read(prompt, int(datetime.fromisoformat(now).timestamp()) * clock.SECOND)


def days(period):
    return clock.local(period.start)[:10], clock.local(period.end - 1)[:10]


@pytest.mark.parametrize(
    ("said", "first", "last"),
    [
        ("yesterday", "2026-07-14", "2026-07-14"),
        ("the day before yesterday", "2026-07-13", "2026-07-13"),
        ("this morning", "2026-07-15", "2026-07-15"),
        ("last night", "2026-07-14", "2026-07-15"),
        ("last week", "2026-07-06", "2026-07-12"),
        ("last month", "2026-06-01", "2026-06-30"),
        ("last weekend", "2026-07-11", "2026-07-12"),
        ("over the weekend", "2026-07-11", "2026-07-12"),
        ("on Tuesday", "2026-07-14", "2026-07-14"),
        ("on Wednesday", "2026-07-08", "2026-07-08"),
        ("last Friday", "2026-07-10", "2026-07-10"),
        ("last Fri", "2026-07-10", "2026-07-10"),
        ("Tuesday last week", "2026-07-07", "2026-07-07"),
        ("last week on Tuesday", "2026-07-07", "2026-07-07"),
        ("3 days ago", "2026-07-12", "2026-07-12"),
        ("two days ago", "2026-07-13", "2026-07-13"),
        ("in the last 10 days", "2026-07-05", "2026-07-15"),
        ("in the last few days", "2026-07-12", "2026-07-15"),
        ("since Monday", "2026-07-13", "2026-07-15"),
        ("from Monday to Tuesday", "2026-07-13", "2026-07-14"),
        ("between June 3 and June 9", "2026-06-03", "2026-06-09"),
        ("in June", "2026-06-01", "2026-06-30"),
        ("in December", "2025-12-01", "2025-12-31"),
        ("on June 3rd", "2026-06-03", "2026-06-03"),
        ("on the 3rd", "2026-07-03", "2026-07-03"),
        ("on the 30th", "2026-06-30", "2026-06-30"),
        ("on 3 May 2024", "2024-05-03", "2024-05-03"),
        ("on 2026-02-28", "2026-02-28", "2026-02-28"),
    ],
)
def test_a_date_is_the_days_that_it_names_and_no_topic(said, first, last):
    query = asked(f"What did we do {said}?")
    assert days(query.period) == (first, last)
    assert query.signal and not query.has_subject


@pytest.mark.parametrize(
    ("said", "moment"),
    [
        ("Thursday at 14:22", "2026-07-09 14:22"),
        ("yesterday at 3pm", "2026-07-14 15:00"),
        ("at 9:30 am on Monday", "2026-07-13 09:30"),
        ("2 hours ago", "2026-07-15 08:00"),
    ],
)
def test_a_time_of_day_is_the_focus(said, moment):
    assert clock.local(asked(f"What was that error {said}?").period.focus) == moment


def test_a_day_is_the_users_own_even_when_the_clocks_change(zone):
    zone(BERLIN)
    period = asked("yesterday", "2026-03-30 00:30").period
    assert clock.stamp(period.start) == "2026-03-28T23:00:00.000Z"
    assert period.end - period.start == 23 * clock.HOUR


@pytest.mark.parametrize(
    "prompt",
    [
        "do you remember the cache bug?",
        "How did we fix the flaky upload?",
        "where were we",
        "Where did we leave off?",
        "what was I working on",
        "use the same approach as last time",
        "continue from yesterday",
        "pick up the migration from Tuesday",
        "the bug we fixed on Tuesday is back",
        "the cache thing on Tuesday?",
    ],
)
def test_these_look_back(prompt):
    assert asked(prompt).signal


@pytest.mark.parametrize(
    "prompt",
    [
        "run the job on Friday at 9",
        "ship it by Monday",
        "we may need a lock here",
        "step 3 may fail",
        "remember to close the file",
        "set the date to today",
        "add a chart of last week's sales",
        "delete rows created more than 30 days ago",
        "the filter should default to last month",
        "Fix this:\n```\n2026-07-01 12:00:03 ERROR connection was refused\n```",
        "Fix this:\n2026-07-01 12:00:03 ERROR connection was refused",
        "thanks, that's all for today",
        "see you on Monday",
        "it says 2026-01-22-0bdbfa06 was not found",
        "Date:   Wed Feb 11 15:52:29 2026 +0100\nthat was the wrong author",
        "The hook was slow. Keep the pattern that it has today.",
        "use the 3rd column",
        "remind me to update the changelog",
    ],
)
def test_these_do_not(prompt):
    assert not asked(prompt).signal


@pytest.mark.parametrize(
    ("prompt", "tickets"),
    [
        ("Pick up BILL-412, please", ["BILL-412"]),
        ("review PR 7 and issue #318", ["#7", "#318"]),
        ("https://example.com/acme/shop/pull/318", ["#318"]),
        ("does PR#68 fix this?", ["#68"]),
        ("make it #000000", []),
        ("use UTF-8 and SHA-256, then fix #2", []),
    ],
)
def test_tickets_and_pull_requests_are_recognised(prompt, tickets):
    assert list(asked(prompt).tickets) == tickets


WORDS = """last this since in on the of to and between from week weekend may june tuesday ago days
    years 0 31 31st 999 2999 9999-99-99 2026-02-30 25:61 12am at few ² ٣ yesterday night""".split()


@given(st.lists(st.sampled_from(WORDS), max_size=7))
def test_no_run_of_date_words_is_an_error(said):
    period = asked("we did " + " ".join(said)).period
    assert period is None or period.start < period.end
