import json
import random
import shutil
import tracemalloc

import pytest

from hindmark.catch_up import run as catch_up
from hindmark.clients import lines
from hindmark.store.archive import Archive
from hindmark.upkeep import transcripts
from tests.support.transcript import Transcript
from tests.support.world import faults


def steps(repo, *options):
    repo.run("index")
    return repo.json("log", "--limit", "100000", *options)["items"][::-1]


def texts(repo, *options):
    return [step["text"] for step in steps(repo, *options)]


def prose(transcript):
    with Archive() as archive:
        return [message.text for message in archive.conversation(transcript.session)]


def test_a_session_becomes_steps_and_its_prose_is_archived(repo):
    transcript = Transcript(repo.path).prompt("Add VAT").say("Looking").edit("tax.py")
    transcript.bash("make", "no rule", 2).say("The build is broken")
    assert [(step["kind"], step["failed"]) for step in steps(repo)] == [
        ("PROMPT", False),
        ("ACT", False),
        ("ACT", True),
        ("ANSWER", False),
    ]
    assert prose(transcript) == ["Add VAT", "Looking", "The build is broken"]
    assert "0 new steps" in repo.run("index", "--rebuild")


def test_steps_go_to_the_branch_that_they_were_made_on(repo):
    transcript = Transcript(repo.path).prompt("On the trunk")
    transcript.branch = "feat/tax"
    transcript.prompt("On the branch")
    assert (texts(repo), texts(repo, "--thread", "feat/tax")) == (
        ["On the trunk"],
        ["On the branch"],
    )


def test_the_clients_own_text_is_not_a_prompt(repo):
    transcript = Transcript(repo.path).prompt("<system-reminder>a</system-reminder>Typed")
    transcript.prompt("<task-notification>done</task-notification>").prompt("Meta", isMeta=True)
    transcript.prompt("From an agent", origin={"kind": "task"}).prompt("Task", isSidechain=True)
    transcript.record("api-request-blob", message={"role": "user", "content": "A copy"})
    transcript.record("attachment", attachment={"type": "queued_command", "prompt": "Mid-turn"})
    assert texts(repo) == ["Typed", "Mid-turn"]


def test_a_bad_line_costs_only_itself_and_is_counted(repo, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", 200_000)
    transcript = Transcript(repo.path).raw(b"{broken\n").prompt("Before")
    transcript.raw(b'null\n[1]\n\xff\xfe\n{"type": "novel"}\n\n' + b"[" * 100_000 + b"\n")
    transcript.prompt("x" * 500_000).prompt("After")
    assert "6 bad lines skipped" in repo.run("index")
    assert texts(repo) == ["Before", "After"]


def spoil(value, chance):
    junk = [None, 7, True, [], [None], {"a": {}}, "", "/\ud800\0", "9999-01-01T00:00:00Z"]
    if chance.random() < 0.12:
        return chance.choice(junk)
    if isinstance(value, dict):
        return {key: spoil(item, chance) for key, item in value.items()}
    return [spoil(item, chance) for item in value] if isinstance(value, list) else value


def test_records_with_anything_in_any_field_spoil_nothing_else(repo):
    transcript = Transcript(repo.path).prompt("First").edit("a.py").bash("pytest", "1 failed", 1)
    transcript.tool("TodoWrite", {"todos": [{"content": "a", "status": "pending"}]}).say("Done")
    good, chance = transcript.path.read_text(), random.Random(1)
    for number in range(150):
        for line in good.replace("toolu_", f"toolu_{number}").splitlines():
            record = json.loads(line) | {"uuid": str(chance.random())}
            transcript.raw(json.dumps(spoil(record, chance)).encode() + b"\n")
    transcript.branch = "feat/last"
    transcript.prompt("Last")
    (last,) = steps(repo, "--thread", "feat/last")
    assert last["text"] == "Last" and last["time"] < "9999"
    assert faults() == []


@pytest.mark.slow
def test_a_transcript_read_at_every_stage_of_its_growth_gives_the_same_steps(repo):
    transcript = Transcript(repo.path).prompt("Add VAT 表").edit("tax.py").bash("make").say("Done")
    whole = transcript.prompt("Now round it").say("Rounded").path.read_bytes()
    for size in range(0, len(whole), 170):
        transcript.path.write_bytes(whole[:size])
        assert "bad line" not in repo.run("index")
    transcript.path.write_bytes(whole)
    assert [step["kind"][0:2] for step in steps(repo)] == ["PR", "AC", "AC", "AN", "PR", "AN"]


@pytest.mark.parametrize("padding", ["", "!" * 2000], ids=["shorter", "longer"])
def test_a_replaced_transcript_is_read_again_and_the_old_steps_stay(repo, padding):
    transcript = Transcript(repo.path).prompt("The first version")
    repo.run("index")
    transcript.path.write_bytes(b"")
    transcript.prompt("New", padding=padding)
    assert texts(repo) == ["The first version", "New"]


def test_a_moved_or_deleted_transcript_neither_doubles_nor_loses_anything(repo):
    transcript = Transcript(repo.path).prompt("Add VAT").edit("tax.py").say("Done")
    before, folder = texts(repo), transcript.path.parent
    moved = folder.rename(folder.with_name("elsewhere"))
    assert texts(repo) == before
    shutil.rmtree(moved)
    assert (texts(repo), prose(transcript)) == (before, ["Add VAT", "Done"])


def test_a_fork_does_not_repeat_its_parents_history(repo):
    parent = Transcript(repo.path, "b-parent").prompt("Add VAT").edit("tax.py").say("Done")
    fork = Transcript(repo.path, "a-fork", days_ago=0.5)
    for record in map(json.loads, parent.path.read_text().splitlines()):
        record |= {"sessionId": "a-fork", "promptId": "rewritten", "requestSessionId": "b-parent"}
        fork.raw(json.dumps(record).encode() + b"\n")
    fork.prompt("Try it another way")
    assert [step["session"] for step in steps(repo)] == ["b-parent"] * 3 + ["a-fork"]


def test_an_early_clients_records_with_no_ids_or_branch_are_read(repo):
    transcript = Transcript(repo.path)
    for kind, content in (("user", "Add VAT"), ("assistant", "Done"), ("user", "Thanks")):
        record = {"type": kind, "cwd": str(repo.path), "message": {"content": content}}
        transcript.raw(json.dumps(record).encode() + b"\n")
    assert texts(repo) == ["Add VAT", "Done", "Thanks"]


def test_a_transcript_saved_by_an_editor_is_read(repo):
    path = Transcript(repo.path).prompt("上 ਊ Add VAT").say("Done").path
    path.write_bytes(path.read_text().replace("\n", "\r\n").rstrip().encode("utf-8-sig"))
    assert texts(repo) == ["上 ਊ Add VAT", "Done"]


def test_a_bad_byte_in_a_transcript_costs_one_character(repo):
    path = Transcript(repo.path).prompt("café → naïve ?").path
    path.write_bytes(path.read_bytes().replace(b" ?", b" \xff"))
    assert texts(repo) == ["café → naïve \ufffd"]


@pytest.mark.parametrize("hooks_name_turns", [True, False])
def test_what_a_hook_and_the_transcript_both_saw_is_stored_once(repo, hooks_name_turns):
    session = repo.session()
    session.turn = "turn-1" if hooks_name_turns else None
    session.send("UserPromptSubmit", prompt="Add VAT")
    session.bash("make", tool_use_id="toolu_1")
    session.answer("Done.\nAll of it.")
    transcript = Transcript(repo.path, session.id, days_ago=0).prompt("Add VAT", "turn-1")
    transcript.bash("make", id="toolu_1").say("Done.\n\nAll of it.")
    assert [step["kind"] for step in steps(repo)] == ["PROMPT", "ACT", "ANSWER"]


def test_the_same_words_in_two_turns_are_two_steps(repo):
    Transcript(repo.path).prompt("continue").say("Done").prompt("continue").say("Done")
    assert texts(repo) == ["continue", "Done"] * 2


@pytest.mark.slow
def test_hindmark_never_records_its_own_injections(repo):
    repo.remember("Round half to even", "--kind", "decision")
    before = repo.json("list", "--all")
    for number in range(5):
        briefing, transcript = repo.session().start(), Transcript(repo.path)
        transcript.record("attachment", attachment={"type": "hook_success", "stdout": briefing})
        transcript.prompt(f"<system-reminder>{briefing}</system-reminder>Mine {number} {briefing}")
        transcript.tool("mcp__hindmark__brief", {}, briefing).bash("hindmark brief", briefing, 1)
        transcript.say(f"{briefing}Noted")
        assert "Round half" in briefing and "Round half" not in json.dumps(steps(repo))
        assert prose(transcript) == [f"Mine {number}", "Noted"]
    assert repo.json("list", "--all") == before


def test_a_subagents_work_belongs_to_its_parents_session(repo, tmp_path):
    parent = Transcript(repo.path).prompt("Survey the code")
    agent = Transcript(tmp_path, parent.session, days_ago=0.9)
    agent.path = parent.path.with_suffix("") / "subagents/agent-a1.jsonl"
    agent.path.parent.mkdir(parents=True)
    agent.prompt("Look around", isSidechain=True).say(
        "Three modules", isSidechain=True, agentId="a1"
    )
    assert [(s["session"], s["subagent"]) for s in steps(repo)] == [
        (parent.session, None),
        (parent.session, "a1"),
    ]


def test_a_session_run_with_hindmark_off_is_not_read_later(repo):
    repo.run("setup")
    session = repo.session(HINDMARK_ENABLED="0")
    session.start()
    Transcript(repo.path, session.id).prompt("Off the record")
    assert texts(repo) == []


def test_a_purged_source_record_is_not_read_again(repo):
    Transcript(repo.path).prompt("Purged", uuid="record-1").prompt("Kept")
    with repo.workspace() as workspace:
        workspace.store(workspace.event("purge", None, None, {"sources": ["record-1"]}))
    assert texts(repo) == ["Kept"]


def test_a_transcript_of_a_deleted_folder_does_not_bring_it_back(repo, tmp_path):
    Transcript(tmp_path / "gone").prompt("Add VAT")
    assert "1 new step" in repo.run("index")
    assert not (tmp_path / "gone").exists() and texts(repo) == []


@pytest.mark.slow
def test_a_huge_transcript_is_streamed_survives_an_interruption_and_is_not_read_twice(
    repo, monkeypatch
):
    transcript = Transcript(repo.path).bash("cat log", "x" * 5_000_000)
    for number in range(95):
        transcript.prompt(f"Request {number}").record("api-request-blob", message="x" * 1_000_000)

    def interrupt(done):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        catch_up.in_foreground(transcripts.backlogs(repo.project)[0], interrupt)
    assert "Request 0" in repo.run("log")

    tracemalloc.start()
    try:
        assert len(steps(repo)) == 96
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()

    size, offsets, records = transcript.path.stat().st_size, [], lines.records
    monkeypatch.setattr(lines, "records", lambda path, at: offsets.append(at) or records(path, at))
    transcript.prompt("One more")
    assert texts(repo)[-1] == "One more"
    assert offsets == [size]
    transcript.path.unlink()
