import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark.redaction.redact import redact
from hindmark.snapshots.unredaction import with_secrets_of

ONE, TWO = (f"Use ghp_{tail * 9}\n" for tail in ("a1B2", "c3D4"))
BLOCK = "<private>\nthe door code\nis 4711\n</private>\n"


@pytest.mark.parametrize(
    ("earlier", "live"),
    [
        (f"# A\n{ONE}old\n", f"# A\n{ONE}new\nmore\n"),
        (f"# A\n{ONE}# B\n{TWO}", f"# New\n# A\n{ONE}# B\n{TWO}end"),
        (f"old\n{BLOCK}end\n", f"new\n{BLOCK}end\n"),
    ],
)
def test_secrets_on_unchanged_lines_are_put_back(earlier, live):
    assert with_secrets_of(live, redact(earlier)) == (earlier, True)


def test_a_secret_with_no_place_in_the_earlier_text_is_reported():
    assert with_secrets_of(f"# A\n{ONE}", "# A\n") == ("# A\n", False)


TEXTS = st.lists(st.sampled_from([ONE, TWO, BLOCK, "a\n", "b\r\n", "\n", "c"])).map("".join)


@given(TEXTS, TEXTS)
def test_the_result_differs_from_the_snapshot_in_secrets_alone(earlier, live):
    merged, kept_all = with_secrets_of(live, redact(earlier))

    assert redact(merged) == redact(earlier)
    for secret in (ONE, TWO, BLOCK):
        if kept_all and redact(live).count("[redacted]") == 1 and secret in live:
            assert secret in merged
