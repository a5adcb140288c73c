"""Which of several lists a reply picks from."""

import pytest

from hindmark.capture import options

TWO_LISTS = """### Option 1: Rewrite the parser from its grammar, and drop the old one
### Option 2: Patch the parser where it fails, and leave the rest alone

Would you like me to:
1. Draft the grammar first?
2. List the failing inputs?"""


@pytest.mark.parametrize(
    ("reply", "chosen"), [("2", "List the failing inputs"), ("option 2", "Patch the parser")]
)
def test_a_bare_number_picks_from_the_menu_that_closes_the_answer(reply, chosen):
    assert options.choice(reply, TWO_LISTS).chosen.startswith(chosen)
