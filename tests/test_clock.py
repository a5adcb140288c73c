import pytest

from hindmark import clock
from hindmark.clock import DAY, HOUR, MINUTE, SECOND


@pytest.mark.parametrize(
    ("age", "words"),
    [
        (40 * SECOND, "just now"),
        (HOUR - 10 * SECOND, "1 hour ago"),
        (23 * HOUR, "23 hours ago"),
        (DAY - 10 * SECOND, "1 day ago"),
        (DAY + MINUTE, "1 day ago"),
        (14 * DAY - HOUR, "2 weeks ago"),
    ],
)
def test_an_age_does_not_change_its_words_within_seconds_of_a_whole_unit(age, words):
    assert clock.ago(clock.now() - age) == words
