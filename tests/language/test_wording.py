"""Stems, sentences, Markdown lines and likeness, which every feature shares."""

from itertools import accumulate

import pytest

from hindmark.language import likeness, markdown, sentences, terms


@pytest.mark.parametrize(
    "forms",
    [
        "retry retries retried retrying",
        "JWT JWTs",
        "write wrote written",
        "café cafe Cafés",
        "новый новая новой новых",
        "миграция миграции миграцией",
    ],
)
def test_the_forms_of_a_word_are_one_term(forms):
    assert len({terms.phrase(form) for form in forms.split()}) == 1


def test_short_names_are_left_whole():
    assert terms.phrase("js os s") == "js os s"


def test_a_stop_in_code_or_an_abbreviation_ends_no_sentence():
    line = "Use a cache, e.g. Redis. Run `a. b` now! 好的。Done"
    assert sentences.split(line) == [
        "Use a cache, e.g. Redis.",
        "Run `a. b` now!",
        "好的。",
        "Done",
    ]


def test_a_typed_statement_also_ends_at_a_semicolon_or_a_line_end():
    assert sentences.statements("One; two\n\nthree? Four") == ["One;", "two", "three?", "Four"]


def test_lines_know_their_role_their_code_and_what_they_continue():
    found = markdown.lines("# A\nb\n- **c**\n  d\n\ne\n```\n# f\n```\n")
    assert [(line.role, line.text, line.continues, line.code) for line in found] == [
        ("heading", "A", False, ""),
        ("text", "b", False, ""),
        ("item", "c", False, ""),
        ("text", "d", True, ""),
        ("text", "e", False, ""),
        ("code", "", False, "# f\n"),
    ]


def test_likeness_is_mutual_and_coverage_is_not():
    short, same, long = map(
        likeness.wording,
        ["Retry the webhook", "Webhooks are retried", "Webhook retries need jitter and backoff"],
    )
    assert likeness.between(short, same) == 1
    assert likeness.between(short, long) == likeness.between(long, short) == pytest.approx(2 / 3)
    assert (likeness.coverage(short, long), likeness.coverage(long, short)) == (1, 0.5)


def test_only_a_fence_of_its_own_kind_and_length_closes_a_block():
    for fence, inner in (("````", "```"), ("~~~", "```"), ("```", "~~~")):
        rows = [f"{fence}md", f"{inner}sh", "# code", inner, fence, "```span``` prose"]
        assert [line.role for line in markdown.lines("\n".join(rows))] == ["code", "text"]
        assert (
            list(accumulate(rows, markdown.fence_after, initial=""))[1:] == [fence] * 4 + [""] * 2
        )
