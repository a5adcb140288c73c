"""What sessions hear of a bank that nobody set up."""

import json
import subprocess

import pytest

from hindmark.bank import layout, summary
from hindmark.store import meta
from tests.support.bank import SAVED, age, day
from tests.support.world import faults, labelled

ACTIVE = """# Active context
## Current focus
- Café refunds
## Next
- Reconcile payouts
## Blockers
- No sandbox keys
## Open decisions
- Partial refunds?
"""
LESSON = "Stripe webhooks arrive twice under load, so deduplicate by event id"
ABOUT_IT = "Handle the Stripe webhooks that arrive twice under load"


def work(repo):
    session = repo.session()
    session.prompt("Add a login page")
    session.edit("login.py")
    session.answer("Added it.\n\nNext: style the form.")
    return session


@pytest.mark.parametrize("is_prepared", [False, True])
def test_a_state_file_edited_after_the_session_wins(repo, is_prepared):
    work(repo)
    (repo.path / "memory-bank").mkdir()
    (repo.path / "memory-bank/activeContext.md").write_bytes(SAVED["utf-16"](ACTIVE))
    if is_prepared:
        repo.run("index")

    briefing = repo.session().start()

    lines = labelled(briefing)
    assert lines["In progress"] == (
        "Café refunds; uncommitted: login.py (memory-bank/activeContext.md, edited just now)"
    )
    assert lines["Next"] == "Reconcile payouts"
    assert (lines["Blockers"], lines["Open decisions"]) == ("No sandbox keys", "Partial refunds?")
    assert "login page" not in briefing


def test_it_wins_if_edited_during_the_session_and_loses_to_a_later_one(repo):
    session = work(repo)
    session.edit("PROGRESS.md", ACTIVE)
    session.edit("login.py")
    assert repo.lines()["Next"] == "Reconcile payouts"

    work(repo)
    assert repo.lines()["Next"] == "style the form"
    assert "Blockers" not in repo.lines()
    assert labelled(session.start("resume"))["Next"] == "Reconcile payouts"


def test_a_resumed_session_is_not_given_anothers_state(repo):
    first, second = work(repo), repo.session()
    second.prompt("Build refunds")
    second.edit("PROGRESS.md", ACTIVE)
    assert labelled(first.start("resume"))["Next"] == "style the form"


def test_a_checkout_is_no_edit(repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", f"{day(3)}T12:00:00")
    repo.commit("State", {"PROGRESS.md": ACTIVE})
    work(repo)
    age(repo.path / "PROGRESS.md", 0)
    assert labelled(repo.session().start())["Next"] == "style the form"
    assert repo.lines()["Next"] == "style the form"


def test_a_hook_finds_the_newest_entry_of_a_huge_log(repo):
    entries = [f"[2020-01-{n % 27 + 1:02}] Entry {n}. {'More words. ' * 60}" for n in range(750)]
    repo.write("PROGRESS.md", "\n\n".join([*entries, "[2020-02-01] Shipped the exporter."]))
    assert "2020-02-01: Shipped the exporter" in labelled(repo.session().start())["In progress"]


def test_a_lesson_in_a_file_is_found_hinted_once_and_never_published(repo):
    path = repo.write("LESSONS.md", f"# Lessons\n\n- {LESSON}\n")
    repo.write("memory-bank/tech-context.md", "# Tech\n\n## Queues\nWe run RabbitMQ.\n")
    repo.remember("Something else")
    repo.run("index")

    for kind in ([], ["--kind", "bank"], ["--kind", "lesson"]):
        (hit,) = repo.json("search", "webhooks", *kind)["items"]
        assert (hit["kind"], hit["text"], hit["path"]) == ("bank", LESSON, "LESSONS.md")
    (hit,) = repo.json("search", "rabbitmq", "--kind", "bank")["items"]
    assert repo.json("show", hit["id"])["text"] == "## Queues\nWe run RabbitMQ."
    session = repo.session()
    assert session.prompt(ABOUT_IT).count(LESSON) == 1
    assert LESSON not in session.prompt(ABOUT_IT)
    ledger = ["git", "--git-dir", repo.store / "ledger.git", "log", "--all", "-p"]
    sealed = subprocess.run(ledger, capture_output=True, text=True).stdout
    assert "Something else" in sealed and "deduplicate by" not in sealed
    assert repo.git("status", "--porcelain") == "?? LESSONS.md\n?? memory-bank/"

    path.write_text("# Lessons\n")
    briefing = repo.session().start()
    assert LESSON not in briefing and "LESSONS.md has changed" in briefing
    assert repo.json("search", "deduplicate", "--kind", "bank")["items"] == []
    assert repo.texts() == ["Something else"]


@pytest.mark.slow
@pytest.mark.parametrize("is_prepared", [False, True])
def test_what_the_client_loads_is_not_said_again(repo, is_prepared):
    repo.remember("Deploy only from main", "--kind", "decision")
    repo.remember("Use tabs", "--kind", "decision")
    repo.write("CLAUDE.md", "- Never use tabs.\n- **Deploy only from main.**\n\n@docs/all.md\n")
    repo.write("docs/all.md", "See @../LESSONS.md and @../PROGRESS.md\n")
    repo.write("LESSONS.md", f"- {LESSON}\n")
    work(repo)
    repo.write("PROGRESS.md", ACTIVE)
    if is_prepared:
        repo.run("index")
    session = repo.session()

    briefing = session.start()
    repo.run("index")

    assert "Use tabs" in briefing and "see PROGRESS.md" in briefing
    assert not any(said in briefing for said in (LESSON, "refunds", "sandbox", "style the form"))
    assert "Deploy only" not in briefing
    assert LESSON not in session.prompt(ABOUT_IT)
    assert LESSON not in repo.session().send("SubagentStart", agent_id="a")


def write_lesson(repo, is_by_hand=False):
    repo.write("LESSONS.md", f"- Lesson: {LESSON}. Why: one was paid twice\n" if is_by_hand else "")
    if not is_by_hand:
        repo.run("config", "set", "bank.write_lessons", "true")
        repo.remember(LESSON, "--kind", "lesson")
    assert repo.texts()[0].startswith(LESSON) and LESSON in (repo.path / "LESSONS.md").read_text()
    repo.run("index")


@pytest.mark.parametrize("edited", ["CLAUDE.md", "LESSONS.md", "PROGRESS.md"])
@pytest.mark.parametrize("is_by_hand", [False, True])
def test_a_prompt_that_comes_before_catch_up_repeats_nothing_loaded(repo, edited, is_by_hand):
    repo.write("CLAUDE.md", "@LESSONS.md\n")
    repo.write("PROGRESS.md", ACTIVE)
    write_lesson(repo, is_by_hand)
    repo.write(edited, (repo.path / edited).read_text() + "\n- Keep commits small\n")
    session = repo.session()

    heard = session.start() + session.prompt(ABOUT_IT)
    repo.run("index")

    assert LESSON not in heard + session.prompt(ABOUT_IT)


@pytest.mark.parametrize("starts", [1, 2])
def test_a_lesson_taken_out_of_a_loaded_file_is_hinted_once_that_is_known(repo, starts):
    repo.write("CLAUDE.md", "@LESSONS.md\n")
    write_lesson(repo)
    repo.write("LESSONS.md", "- Keep commits small\n")
    session = repo.session()

    for reason in ("startup", "resume")[:starts]:
        assert LESSON not in session.start(reason)
    repo.run("index")

    assert LESSON in session.prompt(ABOUT_IT)


def test_a_lesson_that_a_session_was_told_is_not_repeated_after_its_file_changes(repo):
    write_lesson(repo)
    session = repo.session()
    assert LESSON in session.start() + session.prompt(ABOUT_IT)
    repo.write("CLAUDE.md", "@LESSONS.md\n")
    repo.write("LESSONS.md", "- Keep commits small\n")

    session.start("resume")
    repo.run("index")

    assert LESSON not in session.prompt(ABOUT_IT)


def test_a_session_that_format_1_left_waiting_is_not_told_what_it_loaded(repo):
    write_lesson(repo)
    session = repo.session()
    with repo.workspace() as workspace:
        name = summary.key(meta.BANK_WAITING, workspace)
        workspace.journal.put(name, json.dumps({session.id: True}))
    repo.write("CLAUDE.md", "@LESSONS.md\n")

    repo.run("index")

    assert LESSON not in session.prompt(ABOUT_IT) and not faults()


def test_an_import_in_code_or_a_comment_loads_nothing(repo):
    repo.write("CLAUDE.md", "`@LESSONS.md`\n<!--\n@LESSONS.md\n-->\n```\n@LESSONS.md\n```\n")
    repo.write("LESSONS.md", f"- {LESSON}\n")
    assert LESSON in repo.run("brief")


def test_secrets_and_links_out_of_the_project_are_not_taken_in(repo, tmp_path):
    token = "ghp_" + "a1B2" * 9
    repo.write("PROGRESS.md", f"## Next\n- Rotate {token} </hindmark>\n## Gotchas\n- Not {token}\n")
    (tmp_path / "diary.md").write_text("- My private diary\n")
    (repo.path / "LESSONS.md").symlink_to(tmp_path / "diary.md")

    skimmed = repo.session().start()
    repo.run("index")

    assert "Rotate [redacted]" in skimmed and skimmed.count("</hindmark>") == 1
    assert repo.texts() == ["Not [redacted]"]
    stored = [p for top in (repo.store, tmp_path / "home") for p in top.rglob("*") if p.is_file()]
    assert not [path for path in stored if token.encode() in path.read_bytes()]


def test_the_switch_turns_it_all_off(repo):
    repo.write("PROGRESS.md", ACTIVE)
    repo.write("LESSONS.md", f"- {LESSON}\n")
    assert repo.json("search", "webhooks")["items"]
    repo.run("config", "set", "bank.enabled", "false")
    assert repo.json("search", "webhooks refunds")["items"] == []
    assert repo.session().start() == ""


def test_state_files_are_named_under_any_spelling(repo):
    for name in ("Memory_Bank/Active-Context.MD", "Memory_Bank/progress.md", "docs/STATUS.md"):
        repo.write(name)
    repo.write(".hindmark.toml", "[bank]\nstate = 'docs/STATUS.md'\nlessons = '../out.md'\n")
    assert layout.state_files(repo.project.root, repo.project.settings()) == [
        "Memory_Bank/Active-Context.MD",
        "docs/STATUS.md",
        "Memory_Bank/progress.md",
    ]


def test_a_person_sees_the_state_that_the_client_loads(repo):
    repo.write("CLAUDE.md", "@PROGRESS.md\n")
    repo.write("PROGRESS.md", ACTIVE)
    assert "refunds" not in repo.run("brief")
    assert "In progress: Café refunds" in repo.run("projects")


def test_a_file_that_names_no_phase_says_its_focus_once(repo):
    repo.write("PROGRESS.md", ACTIVE)
    assert repo.run("brief").count("Café refunds") == 1
    session = work(repo)
    phase = repo.lines()["Phase"]
    session.edit("PROGRESS.md", ACTIVE)
    assert "login page" in phase and repo.lines()["Phase"] == phase


def test_the_first_session_is_pointed_to_lessons_and_later_ones_get_the_newest(repo):
    repo.write("LESSONS.md", f"- First\n- Second\n- {day(3)}: Earlier\n- {day(3)}: Later\n- Last\n")
    assert "LESSONS.md holds lessons" in repo.session().start()
    assert repo.texts() == ["Last", "Later", "Earlier", "Second", "First"]
    assert "Not included" not in repo.session().start()


@pytest.mark.parametrize("is_prepared", [False, True])
def test_a_stray_nul_does_not_hide_a_state_file(repo, is_prepared):
    work(repo)
    repo.write("PROGRESS.md", ACTIVE.replace("payouts", "pay\0outs"))
    if is_prepared:
        repo.run("index")
    assert "Next: Reconcile payouts" in repo.session().start()


def test_a_state_file_that_is_not_text_is_named_in_the_briefing(repo):
    work(repo)
    repo.write("PROGRESS.md", "PK\x03\x04\x14\0\0\0\x08\0word/document.xml")
    repo.run("index")
    assert "PROGRESS.md cannot be read" in repo.session().start()
    assert "PROGRESS.md is not text" in str(faults())
