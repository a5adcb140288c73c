import subprocess

import pytest

from hindmark.memory import changes, threads
from tests.support.world import HINDMARK, Repo


def test_a_memory_is_stored_with_its_reason_files_and_origin(repo):
    repo.write("src/tax.py", "def total(): ...\n")
    options = ("--kind", "Decision", "--why", "banks do", "--about", "tax.py::total", "--pin")
    item = Repo(repo.path / "src").json("remember", "Round half to even", *options)
    assert item == repo.json("show", item["id"][:6]) == repo.json("list")["items"][0]
    wanted = {"kind": "decision", "why": "banks do", "about": ["src/tax.py::total"], "pinned": True}
    wanted |= {"scope": "branch", "thread": "main", "origin": "person", "suggested": False}
    assert item | wanted == item


def test_a_command_in_an_agents_shell_is_the_agents(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "abc")
    item = repo.json("remember", "Round half to even")
    assert (item["origin"], item["session"]) == ("agent", "abc")


def test_saying_it_again_stores_it_once_and_takes_on_what_is_new(repo):
    first = repo.remember("Round half to even")
    assert repo.run("remember", " round  half to EVEN.", "--why", "banks do").startswith("Already")
    assert [(i["id"], i["why"]) for i in repo.json("list", "--all")["items"]] == [
        (first, "banks do")
    ]


def test_saying_a_forgotten_thing_again_brings_it_back(repo):
    first = repo.remember("Round half to even")
    repo.run("forget", first)
    assert repo.remember("Round half to even") == first
    assert repo.texts() == ["Round half to even"]


def test_each_scope_is_seen_where_it_should_be(repo, tmp_path):
    side, unrelated = repo.worktree("side"), Repo.create(tmp_path / "two/shop")
    side.remember("branch")
    side.remember("project", "--scope", "project")
    side.remember("lesson", "--kind", "lesson")
    side.remember("rejection", "--kind", "rejection")
    side.remember("user", "--scope", "user")
    assert side.texts() == repo.texts("--thread", "side") == repo.texts("--all")
    assert repo.texts() == ["user", "rejection", "lesson", "project"]
    assert unrelated.texts("--all") == ["user"]
    assert repo.texts("--kind", "lesson") == ["lesson"]


def test_a_replacement_keeps_the_kind_scope_and_pin(repo):
    old = repo.remember("Use floats", "--kind", "decision", "--scope", "user", "--pin")
    new = repo.json("remember", "Use decimals", "--replaces", old)
    assert (new["kind"], new["scope"], new["pinned"]) == ("decision", "user", True)
    assert repo.texts() == ["Use decimals"]
    assert repo.json("show", old)["replaced_by"] == new["id"]


def test_a_branch_has_one_goal_even_after_an_old_one_is_restored(repo):
    repo.git("checkout", "-qb", "feat/tax")
    old = repo.json("goal", "Charge VAT")["id"]
    assert "It replaces" in repo.run("goal", "Charge sales tax")
    assert repo.texts() == ["Charge sales tax"]
    repo.run("restore", old)
    assert repo.texts() == ["Charge VAT"]


@pytest.mark.parametrize("closing", ["done", "forget"])
def test_closing_hides_a_memory_until_it_is_restored(repo, closing):
    todo = repo.remember("Add a rounding test", "--kind", "todo")
    repo.run(closing, todo)
    repo.run(closing, todo)
    assert (repo.texts(), repo.texts("--all")) == ([], ["Add a rounding test"])
    assert "restore" in repo.attempt("confirm", todo).err
    repo.run("restore", todo)
    assert repo.json("confirm", todo)["status"] == "live"


def test_a_planned_milestone_is_ticked_and_stays_on_show(repo):
    planned = repo.json("milestone", "Key rotation", "--planned", "--detail", "Monthly")["id"]
    assert "[ ] Key rotation" in repo.run("list")
    repo.run("done", planned)
    assert "[x] Key rotation" in repo.run("list")
    assert "Monthly" in repo.run("show", planned)


def test_pinned_memories_are_listed_first(repo):
    old = repo.remember("Old")
    repo.remember("New")
    repo.run("pin", old)
    assert repo.texts() == ["Old", "New"]
    repo.run("unpin", old)
    assert repo.json("list", "--limit", "1")["omitted"] == 1
    assert repo.texts() == ["New", "Old"]


def test_traced_steps_and_milestones_form_a_chain_in_the_log(repo):
    step = repo.json("trace", "think", "The cache may be stale")
    repo.run("milestone", "Cache fixed")
    assert [i["kind"] for i in repo.json("log")["items"]] == ["milestone", "THINK"]
    assert repo.json("trace", "ACT", "Cleared it")["parents"] not in ([], [step["id"]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("remember", "x" * 100_001), "has 100,001 characters, and the limit is 100,000"),
        (("remember", "a", "--why", "x" * 10_001), "the reason has 10,001"),
        (("remember", " \n"), "is empty"),
        (("remember", "--pinn"), "there is no option --pinn"),
        (("remember", "<private>a</private>"), "is all secret or private"),
        (("remember", "a", "--kind", "idea"), "there is no kind 'idea'"),
        (("remember", "a", "--scope", "world"), "there is no scope 'world'"),
        (("remember", "a", "--replaces", "m-0"), "no memory has the id 'm-0'"),
        (("trace", "MUSE", "a"), "there is no step kind 'MUSE'"),
        (("forget", ""), "no memory has the id"),
        (("list", "--thread", "nowhere"), "there is no thread 'nowhere'"),
    ],
)
def test_bad_input_is_refused_in_one_line_and_stores_nothing(repo, arguments, message):
    result = repo.attempt(*arguments)
    assert (result.status, result.out) == (1, "")
    assert message in result.err.splitlines()[0]
    assert repo.texts("--all") == []


@pytest.mark.slow
def test_an_ambiguous_prefix_names_the_candidates(repo):
    starts = [repo.remember(f"Note {number}")[:3] for number in range(17)]
    result = repo.attempt("forget", max(starts, key=starts.count))
    assert "starts several ids" in result.err and len(repo.texts()) == 17


@pytest.mark.parametrize(
    "text", ["x" * 10_000, "--no-verify is banned", "42", "[a]", '{"a": 1}'], ids=len
)
def test_text_is_kept_as_it_was_given(repo, text):
    repo.remember(text)
    assert repo.texts() == [text]


def test_text_can_come_from_standard_input(repo):
    subprocess.run([HINDMARK, "remember", "-"], cwd=repo.path, input="Đổi\r\n表".encode("utf-16"))
    assert repo.texts() == ["Đổi\n表"]


def test_stored_text_cannot_drive_the_terminal(repo):
    memory = repo.remember("a\x1b]0;title\x07 \x9b2J \u202eb")
    for arguments in (("list",), ("list", "--json"), ("show", memory), ("brief",), ("status",)):
        assert not set(repo.run(*arguments)) & set("\x1b\x07\x9b\u202e")


def test_a_long_list_stops_for_a_reader_but_not_for_a_program(repo):
    repo.remember("The oldest, and pinned", "--pin")
    with repo.workspace() as workspace:
        thread = threads.current(workspace)
        for number in range(104):
            changes.remember(workspace, thread, changes.Statement(f"Fact {number}"))

    shown = repo.attempt("list")

    lines = shown.out.splitlines()
    assert len(lines) == 100 and "The oldest" in lines[0] and lines[1].endswith("Fact 103")
    assert shown.err == "5 more; raise --limit to see them\n"
    assert len(repo.texts()) == len(repo.run("list", "--all").splitlines()) == 105


def test_a_memory_that_is_cut_at_an_unclosed_private_tag_says_what_went_and_why(repo):
    said = repo.attempt("remember", "Wrap routes in <Private> to need a login").err
    assert "`<Private>` and the 15 characters after it were cut" in said
    assert "never closed" in said and "A secret" not in said
    assert "never closed" in repo.attempt("remember", "Guard it", "--why", "see <Private> a").err
    refused = repo.attempt("remember", "<Private> wraps routes")
    assert refused.status and "never closed" in refused.err
