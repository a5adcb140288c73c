"""Sessions that are launched in a plain folder above several repositories."""

import pytest

from tests.support.transcript import Transcript
from tests.support.world import Repo, faults, labelled


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    yield Repo(tmp_path / "work")
    assert faults() == []


@pytest.fixture
def api(work):
    return Repo.create(work.path / "api")


@pytest.fixture
def site(work):
    return Repo.create(work.path / "site")


def turn(session, prompt, *edited, answer="Done."):
    session.prompt(prompt)
    for path in edited:
        session.edit(path, f"# {prompt}\n")
    session.answer(answer)


def trace(repo):
    return repo.run("log") if repo.project.exists else ""


def test_each_turn_goes_to_the_repository_that_it_edits(work, api, site):
    api.git("checkout", "-qb", "feat/vat")
    session = work.session()
    turn(session, "Add VAT to the invoice totals", "api/vat.py")
    work.run("index")
    turn(session, "What is left?", answer="Next: round the VAT.")
    turn(session, "Redraw the checkout banner", "site/banner.css")
    told = labelled(api.session().start())
    assert "Add VAT" in told["Phase"] and "feat/vat" in told["Phase"]
    assert "uncommitted: vat.py" in told["In progress"] and "round the VAT" in told["Next"]
    assert "banner" not in trace(api) and "VAT" not in trace(site) and "banner" in trace(site)
    assert "banner" in work.session().start()
    before = trace(api)
    work.run("index")
    assert trace(api) == before


def test_past_sessions_are_handed_on_too(work, api):
    Transcript(work.path).prompt("Add VAT to the invoice totals").edit("api/vat.py").say("Done.")
    work.run("index")
    assert "Add VAT" in api.session().start()


def test_a_turn_that_also_touches_a_private_repository_goes_only_there(work, api, site):
    site.run("config", "set", "private", "true", "--scope", "local")
    turn(work.session(), "Rename the customer in both", "api/names.py", "site/names.js")
    assert "Rename" in trace(site) and "Rename" not in trace(api)


def test_a_private_folder_gives_nothing_to_a_repository_that_is_not(work, api):
    work.run("config", "set", "private", "true", "--scope", "local")
    turn(work.session(), "Add VAT to the invoice totals", "api/vat.py")
    assert "VAT" not in trace(api)


def test_recording_stops_at_an_edit_in_an_excluded_repository(work, api, home):
    Repo(home).write(".config/hindmark/config.toml", f'excluded = ["{api.path}"]\n')
    turn(work.session(), "Go on", "api/merger.py", answer="The merger is drafted.")
    assert not api.project.exists and "merger" not in trace(work)


@pytest.mark.parametrize("setting", [("private", "true"), ("enabled", "false")])
def test_a_past_turn_in_a_guarded_repository_is_not_archived_for_the_folder(setting, work, api):
    api.run("config", "set", *setting, "--scope", "local")
    past = Transcript(work.path).prompt("Sort the holiday photos").say("Sorted them.")
    past.prompt("Draft the merger").edit("api/merger.py").say("The merger is drafted.")
    work.run("index")
    assert "holiday" in trace(work) and "merger" not in trace(work)
    assert work.json("search", "merger")["items"] == []


@pytest.mark.slow
@pytest.mark.parametrize("is_purged_above", [True, False])
def test_a_purge_takes_the_session_from_both(is_purged_above, work, api):
    session = work.session()
    turn(session, "Add VAT to the invoice totals", "api/vat.py")
    work.run("index"), api.run("index")
    assert "VAT" in trace(api)
    (work if is_purged_above else api).run("purge", session.id, "--yes")
    work.run("index")
    assert "VAT" not in trace(api) + trace(work)
