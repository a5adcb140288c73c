"""What is read from Markdown as people write it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark import clock
from hindmark.bank import dates, layout, lessons, outline, state
from tests.support.bank import day

SAID = {
    "phase": ["Move to JWT"],
    "focus": ["Refresh endpoint"],
    "next": ["Rotate keys"],
    "blockers": ["No staging access"],
    "questions": ["Cookie or header"],
    "more": {},
}
BODY = "{}\nMove to JWT\n\n{}\n- Refresh endpoint\n\n{}\n1. Rotate keys\n\n{}\n* No staging access\n\n{}\n+ Cookie or header\n"  # noqa: E501
ENGLISH = ("Phase", "Current focus", "Next steps", "Blockers", "Open decisions")


def headed(style, names=ENGLISH):
    return BODY.format(*map(style.format, names))


STATES = {
    "atx": headed("## {}"),
    "closed": headed("### {} ###"),
    "no space": headed("##{}"),
    "setext": headed("{}\n-----"),
    "bold": headed("**{}**"),
    "colon": headed("{}:"),
    "html": headed("<h2>{}</h2>"),
    "emoji": headed("## 🚧 2. {}"),
    "front matter": "---\ntitle: Next\nstatus: draft\n---\n" + headed("## {}"),
    "fenced whole": f"```markdown\n{headed('## {}')}```\n",
    "comments": "<!-- ## Next\n- not this -->\n" + headed("## {} <!-- short -->"),
    "code": headed("## {}") + "\n```sh\n# Next\n- not this\n```\n",
    "german": headed(
        "## {}", ("Ziel", "In Arbeit", "Nächste Schritte", "Blockiert", "Offene Fragen")
    ),
    "chinese": headed("## {}", ("当前阶段", "进行中", "下一步", "阻塞问题", "待定事项")),
    "labels": "Phase: Move to JWT\nIn progress: Refresh endpoint\n**Next:** Rotate keys\n"
    "Blocked by: No staging access\nOpen question: Cookie or header\n",
    "nested": "- Phase: Move to JWT\n- In progress:\n  - [x] Login\n  - [ ] Refresh endpoint\n"
    "- Next: Rotate keys\n- Blockers:\n  - No staging access\n- To decide: Cookie or header\n",
    "table": headed("## {}").replace("- Refresh endpoint", "| Task |\n|---|\n| Refresh endpoint |"),
    "log": "# Log\n\n## 2020-01-01\nNext: Old plan\n\n## 2020-01-02\n" + headed("### {}"),
}


@pytest.mark.parametrize("source", STATES.values(), ids=STATES)
def test_every_style_says_the_same(source):
    assert state.summary(outline.Outline(source)) == SAID


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("## Blockers\nNone.\n## Next\n- N/A\n", {}),
        ("## Työn alla\n- Kirjautuminen\n", {"focus": ["Kirjautuminen"]}),
        ("## Focus\n### Billing\n- detail\n### Search\n", {"focus": ["Billing", "Search"]}),
        ("## Focus\n- Fix `a`\n\n## Next.js\n- Uses the app router\n", {"focus": ["Fix `a`"]}),
        ("# Active context: todo app\n- Login\n", {"focus": ["Login"]}),
        (
            "## Focus (as of 2020-01-01)\n- 2020-01-01: A\n## 2020-02-02\nB\n",
            {"focus": ["2020-01-01: A"]},
        ),
        (
            "## 2020-01-01 Lifted a blocker\n- Yes\n",
            {"focus": ["last entry, 2020-01-01: Lifted a blocker"]},
        ),
        ("## Blockers\n- 2020-01-01: No keys\n", {"blockers": ["2020-01-01: No keys"]}),
        (
            "[2020-01-02] Newest.\n\n[2020-01-03] Newer.\n[2020-01-03] Last.\n",
            {"focus": ["last entry, 2020-01-03: Last"]},
        ),
    ],
)
def test_only_open_statements_are_state(source, expected):
    assert state.summary(outline.Outline(source)) == expected | {"more": {}}


@pytest.mark.parametrize(
    "spelled",
    """2020-03-24|[2020/3/24]|24.03.2020|03/24/2020|24/03/20|March 24th, 2020|24 Mar 2020
    |Tuesday, 24 March 2020|24. März 2020|24 de marzo de 2020|2020年3月24日|2020-03-24T09:30:00Z
    |2020-03-24 9:30 pm""".split("|"),
)
def test_a_date_reads_the_same_however_it_is_spelled(spelled):
    entry = f"{spelled.strip()} - Did 3 things"
    date = dates.find(entry)
    assert (clock.day_of(date.moment), date.rest(entry)) == ("2020-03-24", "Did 3 things")


@pytest.mark.parametrize("back", [-30, 3, 200])
@pytest.mark.parametrize("spelling", ["%b %d:", "[%d %B]", "%A, %B %dth -"])
def test_a_date_without_a_year_is_the_last_such_day_or_a_near_plan(back, spelling):
    entry = f"{day(back, spelling)} Did it"
    date = dates.find(entry)
    assert (clock.day_of(date.moment), date.rest(entry)) == (day(back), "Did it")
    assert not dates.find("May 3 workers share a queue?")


def test_an_ambiguous_date_counts_as_the_later_unless_the_file_shows_its_order():
    def first(source):
        return clock.day_of(outline.Outline(source).blocks[0].date.moment)

    assert first("- 03/04/2020 a\n") == "2020-04-03"
    assert first("- 03/04/2020 a\n- 03/25/2020 b\n") == "2020-03-04"


def test_a_zone_is_honoured_and_a_version_is_no_date():
    assert dates.find("2020-03-24T09:30+02:00 a").moment == clock.parse("2020-03-24T07:30Z")
    assert not dates.find("1.2.10 released") and not dates.find("Ship it by 2020-03-24")


PATTERNS = """# System patterns

## Architecture
Three services behind one gateway.

## Layered Decoupled Design Overview
- A gateway

## Webhooks arrive twice under load
Deduplicate them by event id.

## Machine learning
- A ranking model

## Caching
Never cache a signed URL.

## Gotchas
These cost us a day each:

- Cron runs in UTC.
  - Even in staging
- 2020-03-24 · billing
  LESSON: Round once, at the end.
  EVIDENCE: invoice 12

## Rejected options
- GraphQL, because the clients are simple
- **Redis**: one more thing to run

### Event sourcing
Too much machinery.
- Lesson: Appended later <!-- hindmark:m-0123456789abcdef0123 -->
"""


def read(source, role):
    return [(e.kind, e.text, e.why) for e in lessons.entries(outline.Outline(source), role)]


def test_lessons_and_rejections_are_told_from_description():
    assert read(PATTERNS, layout.PATTERNS) == [
        ("lesson", "Webhooks arrive twice under load. Deduplicate them by event id.", None),
        ("lesson", "Caching. Never cache a signed URL.", None),
        ("lesson", "Cron runs in UTC. Even in staging", None),
        ("lesson", "Round once, at the end", "invoice 12"),
        ("rejection", "GraphQL", "the clients are simple"),
        ("rejection", "Redis", "one more thing to run"),
        ("rejection", "Event sourcing", "Too much machinery."),
        ("lesson", "Appended later", None),
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# Lessons\nRead me.\n## Database\n- One\n- Two\n", ["One", "Two"]),
        ("One.\n\nTwo.\n", ["One.", "Two."]),
        ("# L\n## 2020-03-24\n- One\n## Lesson 2: Two\nSo.\n", ["One", "Two. So."]),
        (
            "## Locks\n- **Problem:** stuck\n- **Fix:** time out\n",
            ["Locks. Problem: stuck. Fix: time out"],
        ),
        ("## Rules\n- One\n## Next time\n- Two\n", ["One", "Two"]),
    ],
)
def test_all_of_a_lessons_file_is_lessons(source, expected):
    assert [said for _, said, _ in read(source, layout.LESSONS)] == expected


PIECES = (
    "# |## |- |  - |1. |\n|\n\n|```|<!--|-->|---|**|`|2020-03-24|3/4/20|Lesson:|Next|Why: |[x]|>|\t"
)
MARKDOWN = st.lists(
    st.sampled_from([*PIECES.split("|"), "|", "@a", "&lt;", " ", "word"]) | st.text(max_size=3),
    max_size=40,
).map("".join)


@pytest.mark.slow
@given(MARKDOWN)
def test_any_text_has_blocks_within_its_lines(source):
    found = outline.Outline(source)
    state.summary(found)
    for entry in lessons.entries(found, layout.LESSONS):
        assert 0 <= entry.line < entry.stop <= len(found.lines)


@given(MARKDOWN)
def test_any_lesson_is_written_as_one_entry_with_its_id(said):
    memory_id = "m-" + "ab" * 10
    source = (
        "# Lessons\n\n" + lessons.line_for("rejection", f"x {said}", None, memory_id) + "- Two\n"
    )
    first, second = lessons.entries(outline.Outline(source), layout.LESSONS)
    assert (first.kind, first.memory_id, second.text) == ("rejection", memory_id, "Two")
