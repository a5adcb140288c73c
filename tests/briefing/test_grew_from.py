"""The first session on a branch hears of the work that the branch grew from, and of no other."""

from tests.support.transcript import Transcript


def work(repo, asked, path=None, commit=None):
    session = repo.session()
    session.prompt(asked)
    if path:
        session.edit(path)
    if commit:
        session.commit(commit)
    session.answer("That is in place. Next: cover it with a test.")
    session.end()
    return session


def roots(repo):
    return [line for line in repo.session().start().splitlines() if line.startswith("Grew from: ")]


def test_the_parents_last_session_is_named_but_is_not_the_phase(repo):
    work(repo, "Paint the footer")
    session = work(repo, "Design the export of invoices")
    repo.git("checkout", "-qb", "feat/x")

    briefing = repo.session().start()

    (line,) = briefing.splitlines()[1:-1]
    assert line.startswith('Grew from: "Design the export of invoices"') and "it left: " in line
    assert f"(session {session.id[:8]} on main, just now; just before this branch was cut)" in line


def test_it_is_said_only_until_the_branch_has_work_of_its_own(repo):
    work(repo, "Design the export of invoices")
    repo.git("checkout", "-qb", "feat/x")
    work(repo, "Write the CSV exporter", "export.py")
    assert roots(repo) == []


def test_a_siblings_work_and_the_parents_later_work_stay_out(repo):
    repo.git("checkout", "-qb", "feat/sibling")
    work(repo, "Rework the login", "login.py", "Rework login")
    repo.git("checkout", "-q", "main")
    there = repo.worktree("feat/x")
    there.session().start()
    work(repo, "Paint the footer", "footer.css")

    assert roots(there) == []


def test_an_old_session_of_the_parent_stays_out(repo):
    Transcript(repo.path, days_ago=3).prompt("Paint the footer").say("Painted.")
    repo.run("index")
    repo.git("checkout", "-qb", "feat/x")
    assert roots(repo) == []


def test_a_session_whose_commit_the_branch_lacks_stays_out(repo):
    work(repo, "Paint the footer", "footer.css", "Paint footer")
    repo.git("checkout", "-qb", "feat/x", "HEAD~1")
    assert roots(repo) == []


def test_edits_that_came_along_uncommitted_are_traced_to_their_session(repo):
    repo.git("checkout", "-qb", "feat/wrong")
    work(repo, "Rework the login", "login.py")
    repo.git("checkout", "-qb", "feat/x", "main")

    (line,) = roots(repo)

    assert "Rework the login" in line and "its edits of login.py are uncommitted here" in line
    repo.git("stash", "--include-untracked")
    assert roots(repo) == []


def test_a_squashed_commit_is_traced_to_its_session(repo):
    repo.git("checkout", "-qb", "feat/login")
    work(repo, "Rework the login", "login.py", "Rework login")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--squash", "feat/login")
    repo.git("commit", "-qm", "Rework login (#7)")
    repo.git("checkout", "-qb", "feat/x")

    (line,) = roots(repo)

    assert "Rework the login" in line and "on feat/login" in line and "holds its work" in line


def test_a_session_that_cuts_the_branch_itself_is_not_told_of_itself(repo):
    session = repo.session()
    session.prompt("Design the export of invoices")
    session.edit("export.py")
    session.answer("Designed.")
    repo.git("checkout", "-qb", "feat/x")
    assert "Grew from" not in session.prompt("go on")
