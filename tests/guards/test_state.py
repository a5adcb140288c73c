import pytest


@pytest.fixture
def session(repo):
    repo.write("PROGRESS.md")
    repo.run("guard", "on", "state")
    session = repo.session()
    session.prompt("Add VAT to the totals")
    return session


def question(session, **fields):
    session.send("Stop", last_assistant_message="Done", **fields)
    return session.reply["reason"] if session.reply.get("decision") == "block" else None


def test_it_is_off_by_default(repo):
    repo.write("PROGRESS.md")
    session = repo.session()
    session.edit("a.py")
    assert question(session) is None


@pytest.mark.parametrize("fields", [{"stop_hook_active": True}, {}])
def test_it_asks_once_a_turn(session, fields):
    session.edit("vat.py", agent_id="a1")
    assert "changed vat.py, but not PROGRESS.md" in question(session)
    session.edit("more.py")
    assert question(session, **fields) is None
    session.prompt("Round them too")
    session.bash("sed -i s/a/b/ vat.py")
    assert question(session)


def test_a_turn_without_code_changes_is_left_alone(session):
    session.edit("vat.py")  # and then the user interrupts
    session.prompt("Document it")
    session.edit("docs/vat.md")
    assert question(session) is None


def test_a_change_of_the_state_file_by_any_means_counts(session, repo):
    session.edit("vat.py")
    session.edit("PROGRESS.md")
    assert question(session) is None
    session.prompt("Round them too")
    repo.write("PROGRESS.md", "By a script, before the code")
    session.edit("vat.py")
    assert question(session) is None


@pytest.mark.parametrize("name", ["activeContext.md", "active-context.md", "Active_Context.md"])
def test_a_banks_active_context_comes_first(session, repo, name):
    repo.write(f"memory-bank/{name}")
    session.prompt("Go on")
    session.edit("vat.py")
    assert f"memory-bank/{name}" in question(session)


def test_without_a_state_file_nothing_is_asked(session, repo):
    (repo.path / "PROGRESS.md").unlink()
    session.edit("vat.py")
    assert question(session) is None


@pytest.mark.parametrize(
    "variables",
    [{"CLAUDE_CODE_SESSION_ATTENDED": "0"}, {"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}, {"CI": "true"}],
)
def test_an_unattended_run_is_never_asked(session, variables):
    session.environment |= variables
    session.edit("vat.py")
    assert question(session) is None


def test_the_state_files_are_the_banks(session, repo):
    repo.write(".hindmark.toml", "[bank]\nstate = 'docs/STATUS.org'\n")
    repo.write("docs/STATUS.org")
    assert "but not docs/STATUS.org or PROGRESS.md" in repo.run("guard", "list")
    session.prompt("Go on")
    session.edit("vat.py")
    assert "but not docs/STATUS.org." in question(session)
    for name in ("docs/STATUS.org", "PROGRESS.md"):
        session.prompt("Go on")
        session.edit("vat.py")
        session.edit(name)
        assert question(session) is None
