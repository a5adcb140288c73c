import pytest

from tests.support.bank import SAVED, age, day, text_of

PROGRESS = f"""# Progress

## Rules
- {day(9)}: never deploy on Fridays

## Blockers
- {day(9)}: waiting for keys

## {day(5)}
Built the café exporter. It streams rows in batches of a thousand, for the zeppelin fleet.

- Lesson: flush before closing
- [ ] Document the exporter
- Tuned it

## {day(3, "%B %d, %Y")}: importer
```sh
# not a heading
```

## {day(0)}
Started on refunds.
"""


@pytest.mark.slow
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_old_entries_are_folded_and_the_rest_stays_as_it_was_saved(bank, save):
    path = bank.path / "PROGRESS.md"
    path.write_bytes(save(PROGRESS))
    assert "Would fold 2 entries" in bank.run("bank", "compress", "--dry-run")
    assert path.read_bytes() == save(PROGRESS) and bank.json("bank", "folded")["items"] == []

    bank.run("bank", "compress")

    head = PROGRESS.partition(f"## {day(5)}")[0]
    assert path.read_bytes() == save(
        f"{head}<!-- hindmark:digest -->\n"
        "Earlier entries, folded. `hindmark search --kind bank` finds their full text.\n\n"
        f"- {day(3)} (1 entry): importer\n- {day(5)} (1 entry): Built the café exporter\n"
        f"<!-- /hindmark:digest -->\n\n## {day(5)}\n\n"
        "- Lesson: flush before closing\n- [ ] Document the exporter\n\n"
        f"## {day(0)}\nStarted on refunds.\n"
    )
    assert "Nothing to fold" in bank.run("bank", "compress")


def test_every_line_is_recoverable_even_from_the_ledger_alone(bank):
    bank.write("PROGRESS.md", PROGRESS)
    bank.run("bank", "compress")
    for path in bank.store.glob("journal.db*"):
        path.unlink()

    (hit,) = bank.json("search", "zeppelin")["items"]

    assert (hit["kind"], hit["time"][:10]) == ("bank", day(5))
    assert PROGRESS.splitlines()[9] in bank.json("show", hit["id"])["text"].splitlines()
    everything = text_of(bank, "PROGRESS.md") + bank.run("bank", "folded")
    assert set(PROGRESS.splitlines()) <= set(everything.splitlines())


def test_rules_lessons_secrets_and_yesterday_are_left(bank):
    files = {
        "CLAUDE.md": f"- {day(9)}: a rule\n",
        "LESSONS.md": f"- {day(9)}: a lesson\n",
        "PROGRESS.md": f"- {day(9)}: set ghp_{'a1B2' * 9}\n- {day(1)}: late\n- [x] just done\n",
    }
    bank.commit("Dated", files)
    assert "seem to hold a secret" in bank.attempt("bank", "compress").err
    assert {name: text_of(bank, name) for name in files} == files


def test_undated_done_items_fold_once_they_are_known_to_be_old(bank):
    path = bank.write("PROGRESS.md", "## Tasks\n- [x] Login\n- [ ] Logout\n## Done\n- Signup\n")
    age(path, 2)
    edited = path.stat().st_mtime
    assert bank.json("bank", "compress")["items"][0]["entries"] == 2
    assert bank.lines()["In progress"].startswith("Logout (PROGRESS.md, edited 2 days ago")
    assert path.stat().st_mtime == pytest.approx(edited, abs=0.001)


def test_the_digest_stays_short_when_catch_up_folds_again_and_again(bank):
    bank.run("config", "set", "bank.auto_compress", "true")
    for month in ("01", "02"):
        entries = "".join(f"\n[2020-{month}-{n:02}] Day {n}.\n" for n in range(1, 21))
        bank.write("PROGRESS.md", text_of(bank, "PROGRESS.md") + entries)
        bank.run("index")
    lines = [line for line in text_of(bank, "PROGRESS.md").splitlines() if line.startswith("- ")]
    assert len(lines) == 9 and lines[0] == "- 2020-02-20 (1 entry): Day 20"
    assert lines[-2:] == [
        "- 2020-02 (13 entries): Day 13; Day 12",
        "- 2020-01 (20 entries): Day 20; Day 19",
    ]


def test_a_rule_or_a_lesson_inside_an_old_entry_stays(bank):
    kept = [
        "- Tuned the cache. Lesson: its keys need the tenant.",
        "- Important: always run the migrations first.",
        "- Never push to main",
        "**Key lesson**: VAT is rounded by line.",
    ]
    lines = [f"## {day(5)}", "Fixed @mentions in the <nav> rule: they never fired.", "- Tax", *kept]
    bank.write("PROGRESS.md", "\n".join(lines))
    bank.run("bank", "compress")
    digest, _, rest = text_of(bank, "PROGRESS.md").partition("<!-- /hindmark:digest -->\n\n")
    assert rest.splitlines() == [lines[0], *kept]
    assert "Fixed @mentions in the <nav> rule" in digest


def test_an_entry_that_stays_behind_does_not_become_the_last(bank):
    entries = [f"[{day(9)}] Cached it. Lesson: key by tenant.", f"[{day(5)}] Shipped the exporter."]
    bank.write("PROGRESS.md", "\n\n".join(entries))
    before = bank.lines()["In progress"]
    bank.run("bank", "compress")
    assert [entry in text_of(bank, "PROGRESS.md") for entry in entries] == [True, False]
    assert "Shipped the exporter" in before and bank.lines()["In progress"] == before
