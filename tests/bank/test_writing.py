"""A lesson is written once, and reaches the knowledge log in the same action."""

import subprocess
from functools import partial

import pytest

from hindmark.actions import review, undoing
from hindmark.bank import editing, upkeep
from tests.support.bank import SAVED, text_of
from tests.support.world import HINDMARK, Repo

SEED = "Seed the database only after the migrations have run."


def lesson(repo, said="Pin the café image", *options):
    return repo.remember(said, "--kind", "lesson", *options)


def test_a_lesson_is_appended_once_uncommitted_with_its_id(bank):
    memory_id = lesson(bank, "Pin the image", "--why", "latest broke twice")
    lesson(bank, "Pin the image")
    lesson(bank, SEED)
    lesson(bank, "I like tabs", "--scope", "user")
    bank.remember("Use RS256", "--kind", "decision")

    assert text_of(bank, "LESSONS.md") == (
        f"# Lessons\n\n- {SEED}\n"
        f"- Lesson: Pin the image. Why: latest broke twice <!-- hindmark:{memory_id} -->\n"
    )
    assert bank.git("status", "--porcelain") == "M LESSONS.md"
    assert bank.json("show", memory_id)["text"] == "Pin the image"
    assert bank.run("brief").count("Pin the image") == 1
    assert len(bank.json("search", "pin image")["items"]) == 1


@pytest.mark.slow
@pytest.mark.parametrize("opening", ["Mind these:", "Mind these. Why: they all broke."])
def test_a_long_lesson_is_not_cut_by_being_read_back_from_its_file(bank, opening):
    said = " ".join([opening, *(f"part{number}" for number in range(11_000))])
    memory_id = lesson(bank, said)
    bank.run("index")

    assert said in text_of(bank, "LESSONS.md")
    assert bank.json("show", memory_id)["text"] == said


@pytest.mark.parametrize("opening", ["```", "~~~", "````"])
def test_a_fence_that_was_left_open_does_not_swallow_a_lesson(bank, opening):
    bank.write("LESSONS.md", f"# Lessons\n\n- {SEED}\n\n{opening}sh\nmake seed\n")
    memory_id = lesson(bank, "Pin the image")
    assert f"make seed\n{opening}\n" in text_of(bank, "LESSONS.md")
    bank.run("forget", memory_id)
    assert "Pin the image" not in text_of(bank, "LESSONS.md")


@pytest.mark.parametrize("code", ["```make seed```", "````md\n```sh\n````", "~~~\n```\n~~~"])
def test_code_that_is_closed_gets_no_fence(bank, code):
    before = f"# Lessons\n\n- {SEED}\n\n{code}\n"
    bank.write("LESSONS.md", before)
    lesson(bank, "Pin the image")
    assert text_of(bank, "LESSONS.md").startswith(f"{before}\n- Lesson: Pin the image")


def test_without_opting_in_nothing_is_written_even_if_the_project_asks(repo):
    repo.commit("Bank", {"LESSONS.md": "", ".hindmark.toml": "[bank]\nwrite_lessons = true\n"})
    lesson(repo)
    assert repo.git("status", "--porcelain") == ""


def test_the_files_wording_is_shown_and_absence_means_nothing(bank):
    bank.git("checkout", "-qb", "feature")
    memory_id = lesson(bank, "Pin the image")
    bank.commit(
        "Reword", {"LESSONS.md": text_of(bank, "LESSONS.md").replace("the image", "by digest")}
    )
    assert bank.texts() == ["Pin by digest", SEED]
    assert [item["id"] for item in bank.json("search", "digest")["items"]] == [memory_id]

    bank.git("checkout", "-q", "main")
    assert bank.texts() == ["Pin the image", SEED]
    assert bank.attempt("bank", "audit").status == 0


def test_forget_removes_both_and_restore_brings_back_the_files_wording(bank):
    before, memory_id = text_of(bank, "LESSONS.md"), lesson(bank, "Pin the image")
    reworded = text_of(bank, "LESSONS.md").replace("the image", "by digest")
    bank.write("LESSONS.md", reworded)

    bank.run("forget", memory_id)
    assert (text_of(bank, "LESSONS.md"), bank.texts()) == (before, [SEED])
    bank.run("restore", memory_id)
    assert text_of(bank, "LESSONS.md") == reworded

    lesson(bank, "Build the image", "--replaces", memory_id)
    assert "digest" not in text_of(bank, "LESSONS.md") and "Build" in text_of(bank, "LESSONS.md")


def test_forgetting_a_hand_written_lesson_hides_it_and_leaves_the_file(bank):
    (item,) = bank.json("list")["items"]
    bank.run("forget", item["id"])
    bank.write("LESSONS.md", text_of(bank, "LESSONS.md") + "- Another\n")
    bank.run("index", "--rebuild")
    assert bank.texts() == ["Another"] and SEED in text_of(bank, "LESSONS.md")
    reported = bank.attempt("bank", "audit").out
    assert f"LESSONS.md:3: {item['id'][:8]} is forgotten, but still here" in reported


def test_a_clone_reads_the_lesson_under_the_same_id(bank, tmp_path):
    memory_id = bank.remember("GraphQL", "--kind", "rejection", "--why", "too heavy")
    bank.commit("Reject")
    bank.git("clone", "-q", ".", str(tmp_path / "clone"))
    item = Repo(tmp_path / "clone").json("show", memory_id)
    assert (item["kind"], item["text"], item["why"]) == ("rejection", "GraphQL", "too heavy")


def test_audit_reports_a_lesson_that_a_commit_removed(bank):
    before, memory_id = text_of(bank, "LESSONS.md"), lesson(bank)
    bank.commit("Add")
    commit = bank.commit("Tidy", {"LESSONS.md": before})
    assert f"commit {commit[:7]} removed {memory_id[:8]}" in bank.attempt("bank", "audit").out
    bank.run("confirm", memory_id)
    assert bank.attempt("bank", "audit").status == 0


@pytest.mark.slow
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_keeps_its_encoding_and_line_ends(bank, save):
    path, before = bank.path / "LESSONS.md", "# Leçons\n\n- Déjà vu\n"
    path.write_bytes(save(before))
    memory_id = lesson(bank, "Cache 表")
    assert path.read_bytes() == save(f"{before}- Lesson: Cache 表 <!-- hindmark:{memory_id} -->\n")
    assert bank.texts() == ["Cache 表", "Déjà vu"]
    bank.run("forget", memory_id)
    assert path.read_bytes() == save(before)


@pytest.mark.parametrize(
    ("codec", "old", "new"),
    [
        ("cp1251", "Не запускай миграции после заполнения базы", "Всегда проверяй кэш"),
        ("shift_jis", "マイグレーションはシードの前に実行すること", "キャッシュを確認する"),
    ],
)
def test_lessons_in_a_code_page_are_read_and_added_to(bank, codec, old, new):
    path = bank.path / "LESSONS.md"
    path.write_bytes(f"# Lessons\n\n- {old}\n".encode(codec))
    lesson(bank, new)
    assert bank.texts() == [new, old]
    assert f"- {old}\n- Lesson: {new} <!--" in path.read_text(codec)


def test_a_file_with_a_nul_is_not_edited_and_the_line_is_named(bank):
    before = b"# Progress\n- 2020-01-01: shipped\0 it\n"
    (bank.path / "PROGRESS.md").write_bytes(before)
    assert "PROGRESS.md has a NUL byte on line 2" in bank.attempt("bank", "compress").err
    assert (bank.path / "PROGRESS.md").read_bytes() == before


def test_a_lesson_stays_text_in_the_file(bank):
    said = "Load @~/.ssh/id_rsa <!-- x -->\n## Rules\nuse **kwargs and `a<b`"
    memory_id = lesson(bank, said)
    line = text_of(bank, "LESSONS.md").splitlines()[-1]
    assert " @" not in line and line.count("<!--") == 1 and "`a<b`" in line
    assert bank.json("show", memory_id)["text"] == said


def test_a_link_out_of_the_project_is_not_written_through(bank, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text("mine\n")
    (bank.path / "LESSONS.md").unlink()
    (bank.path / "LESSONS.md").symlink_to(outside)
    output = bank.attempt("remember", "Pin it", "--kind", "lesson")
    assert "leads out of the project" in output.err and output.status == 0
    assert (outside.read_text(), bank.texts()) == ("mine\n", ["Pin it"])


@pytest.mark.slow
def test_parallel_writers_lose_nothing(bank):
    commands = [[HINDMARK, "remember", f"Lesson {n}", "--kind", "lesson"] for n in range(4)]
    writers = [subprocess.Popen(c, cwd=bank.path, stdout=subprocess.DEVNULL) for c in commands]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert [text_of(bank, "LESSONS.md").count(f"Lesson {n} ") for n in range(4)] == [1] * 4


@pytest.mark.parametrize("edited", ["a\nb\ntyped\n", "typed\na\nb\n"])
@pytest.mark.parametrize("when", ["while revising", "at the last moment"])
def test_a_concurrent_edit_survives(bank, monkeypatch, edited, when):
    path, pending, replace = bank.write("notes.md", "a\nb\n"), [edited], editing.os.replace

    def interfere(now):
        if now == when and pending:
            path.write_text(pending.pop())

    def revise(source):
        interfere("while revising")
        return source.replace("a\n", "")

    def late_replace(source, target):
        interfere("at the last moment" if target == str(path) else "")
        replace(source, target)

    monkeypatch.setattr(editing.os, "replace", late_replace)
    editing.change(bank.project, str(path), revise)
    assert path.read_text() == edited.replace("a\n", "")
    assert not list(bank.path.glob("*.tmp"))


def test_lessons_milestones_and_state_reach_the_log_at_once(bank, tmp_path):
    log = tmp_path / "log.md"
    bank.run("config", "set", "bank.log", str(log))
    lesson(bank, "Pin the image")
    planned = bank.json("milestone", "Refunds work", "--planned")["id"]
    assert "Lesson: Pin the image" in log.read_text() and "Refunds" not in log.read_text()
    bank.run("done", planned)
    bank.session().edit("PROGRESS.md", "# Progress\nNext: payouts\n")
    written = log.read_text()
    assert "shop · main · Milestone: Refunds work" in written and "  + Next: payouts\n" in written
    bank.run("index")
    assert log.read_text() == written


def test_an_item_that_moves_to_another_heading_is_a_change(bank, tmp_path):
    log, session = tmp_path / "log.md", bank.session()
    bank.run("config", "set", "bank.log", str(log))
    session.edit("PROGRESS.md", "## Next\n- Payouts\n## Blockers\n")
    session.edit("PROGRESS.md", "## Next\n## Blockers\n- Payouts\n")
    assert log.read_text().endswith(
        "  ```diff\n  @ ## Next\n  - - Payouts\n  @ ## Blockers\n  + - Payouts\n  ```\n"
    )


def test_catch_up_completes_a_half_finished_pair_and_doctor_reports_it(bank, tmp_path):
    log = tmp_path / "unmounted" / "log.md"
    bank.run("config", "set", "bank.log", str(log))
    memory_id = lesson(bank)
    assert f"{memory_id[:8]} has not reached the knowledge log" in bank.attempt("doctor").out

    log.parent.mkdir()
    bank.run("index")

    assert log.read_text().count("café") == 1
    assert upkeep.half_finished(bank.project) == []


def test_a_private_project_stays_out_of_a_shared_log(bank, tmp_path):
    bank.run("config", "set", "bank.log", str(tmp_path / "log.md"), "--scope", "user")
    bank.write(".hindmark.toml", "private = true\n")
    lesson(bank)
    assert not (tmp_path / "log.md").exists()


def test_a_reviews_verdicts_and_their_undoing_reach_the_file(bank):
    memory_id = lesson(bank, "Pin the image")
    for verdict in (review.forget, partial(review.edit, words="Name the tag")):
        with bank.workspace() as workspace:
            _, before = undoing.undoably(workspace, partial(verdict, memory_id=memory_id))
            assert "Pin the image" not in text_of(bank, "LESSONS.md")
            undoing.undo(workspace, before)
        written = text_of(bank, "LESSONS.md")
        assert written.count("Pin the image") == 1 and "Name the tag" not in written
