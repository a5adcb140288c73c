"""What may cross from one project to another."""

import shutil

import pytest

from tests.support.recall import call_tool, found, offered, write_skill
from tests.support.transcript import Transcript

MARKER = "zanzibar"
ASKED = "Do you remember the forklift telemetry?"


@pytest.fixture
def planted(repo, other):
    """The marker is in each thing that is indexed. Gives their ids."""
    session = Transcript(other.path, "planted").prompt(f"Forklift telemetry {MARKER}, DEP-77")
    session.say(f"The forklift telemetry goes to {MARKER}.")
    (session.path.parent / "memory").mkdir()
    (session.path.parent / "memory/fleet.md").write_text(f"Forklift telemetry is in {MARKER}")
    other.write("memory-bank/techContext.md", f"# Tech\n\nForklift telemetry needs {MARKER}.\n")
    write_skill(other.path / ".claude/skills", "forklift-telemetry", f"Read it from {MARKER}")
    other.remember(f"Forklift telemetry avoids {MARKER}", "--kind", "lesson")
    other.run("index")
    names = found(other, MARKER)
    assert len(names) == 4
    return names


def everything_told(repo, names):
    """Each hint and MCP result that the other project's words could reach."""
    prompts = (ASKED, "What did we do yesterday?", "Pick up DEP-77", "forklift telemetry")
    told = [repo.session().start(), *(repo.session().prompt(prompt) for prompt in prompts)]
    for search in ({"query": "forklift"}, {"query": MARKER[1:-1]}, {"since": "7d"}):
        told += [call_tool(repo, "recall", **search, all_projects=wide) for wide in (True, False)]
    told += [call_tool(repo, "recall", id=name) for name in names]
    return [*told, call_tool(repo, "projects"), call_tool(repo, "brief")]


def test_nothing_crosses_unless_the_user_allows_it(repo, planted):
    assert MARKER not in "".join(everything_told(repo, planted))
    assert "not allowed" in call_tool(repo, "recall", query="forklift", all_projects=True)


def test_where_allowed_a_session_crosses_labelled_and_only_on_a_signal(repo, planted):
    repo.run("config", "set", "across_projects", "true")
    repo.run("index")

    for prompt in (ASKED, "What did we do yesterday?", "Pick up DEP-77"):
        hint = repo.session().prompt(prompt)
        assert offered(hint) == ["planted"] and "in the project depot" in hint
    assert repo.session().prompt(f"The forklift telemetry goes to {MARKER}") == ""
    said = call_tool(repo, "recall", query="forklift", all_projects=True)
    assert said.count("in the project depot") == 4
    assert all(MARKER in call_tool(repo, "recall", id=name) for name in planted)


def by_setting(project):
    project.run("config", "set", "private", "true")


def by_its_file(project):
    project.write(".hindmark.toml", "private = true\n")


def by_a_broken_file(project):
    project.write(".hindmark.toml", "private = tru\n")


def and_then_deleted(project):
    by_setting(project)
    project.run("index")
    shutil.rmtree(project.path)


def and_deleted_before_catch_up(project):
    by_setting(project)
    shutil.rmtree(project.path)


def and_then_moved(project):
    by_setting(project)
    project.path.rename(project.path.with_name("moved"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "make_private",
    [
        *(by_setting, by_its_file, by_a_broken_file),
        *(and_then_deleted, and_deleted_before_catch_up, and_then_moved),
    ],
)
def test_a_private_projects_marker_is_in_no_other_projects_hints_or_results(
    repo, other, planted, make_private
):
    repo.run("config", "set", "across_projects", "true")
    repo.run("index")
    assert MARKER in repo.session().prompt(ASKED)

    make_private(other)

    told = everything_told(repo, planted)
    repo.run("index", "--rebuild")
    told += everything_told(repo, planted)
    told.append(repo.run("search", "forklift", "--all-projects"))
    assert [said for said in told if MARKER in said or "depot" in said] == []


def test_a_private_project_recalls_its_own_past(other, planted):
    by_setting(other)
    assert "planted" in offered(other.session().prompt(ASKED))
