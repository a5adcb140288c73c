import json

import pytest

from tests.support.world import Repo

pytestmark = pytest.mark.slow


def checked(repo):
    result = repo.attempt("guard", "check", "--json")
    return result.status, {i["name"]: i["status"] for i in json.loads(result.out)["items"]}


def test_check_proves_each_guard_and_leaves_the_project_alone(repo):
    repo.run("setup")
    assert checked(repo) == (0, {"secrets": "ok", "tests": "ok", "state": "ok"})
    assert repo.git("status", "--porcelain") == "" and repo.json("status")["sessions"] == 0


def test_check_fails_where_the_client_would_not_run_a_working_hook(repo, home):
    failing = (1, {"secrets": "failed", "tests": "failed", "state": "failed"})
    assert checked(repo) == failing
    repo.run("setup")
    path = home / ".claude/settings.json"
    installed = path.read_text()
    path.write_text(installed.replace("|Write|", "|"))
    assert repo.attempt("guard", "check", "secrets").status == 1
    path.write_text(installed.replace("|| true", "> /dev/null"))
    assert checked(repo) == failing


def test_the_matcher_of_an_earlier_setup_passes_and_doctor_asks_for_a_new_one(repo, home):
    repo.run("setup")
    path = home / ".claude/settings.json"
    path.write_text(path.read_text().replace("|Monitor|", "|"))
    assert repo.attempt("guard", "check", "secrets").status == 0
    assert "newest tools" in repo.attempt("doctor").out
    repo.run("setup")
    assert "|Monitor|" in path.read_text()


def test_a_switch_is_for_this_clone_unless_told_otherwise(repo, tmp_path):
    def on(place):
        return [item["name"] for item in place.json("guard", "list")["items"] if item["enabled"]]

    repo.run("guard", "off", "secrets")
    repo.run("guard", "on", "state", "--scope", "user")
    assert (on(repo), on(Repo.create(tmp_path / "other"))) == (["state"], ["secrets", "state"])
    assert "stays off here" in repo.attempt("guard", "on", "secrets", "--scope", "user").err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lint"], "secrets"),
        (["state", "--command", "x"], "runs no command"),
        (["tests", "--command", " "], "empty"),
        (["tests", "--command", "x", "--scope", "user"], "one clone"),
    ],
)
def test_misuse_is_named(repo, arguments, cause):
    result = repo.attempt("guard", "on", *arguments)
    assert result.status and cause in result.err and not repo.store.exists()


@pytest.mark.parametrize(
    "content",
    ["{}", '{"env": {}}', '{"env": {"A": "b"}}']
    + [f'{{"env": {{"DISABLE_AUTO_COMPACT": "{value}"}}}}' for value in "01"],
)
def test_uninstall_undoes_no_compact_and_no_more(repo, home, content):
    settings = Repo(home).write(".claude/settings.json", content)
    repo.run("setup", "--no-compact", "--dry-run")
    assert settings.read_text() == content
    for options in ([], ["--no-compact"], ["--no-compact"], []):
        repo.run("setup", *options)
    assert json.loads(settings.read_text())["env"]["DISABLE_AUTO_COMPACT"] == "1"
    repo.run("uninstall")
    assert settings.read_text() == content


def test_the_batch_event_is_subscribed_to_only_while_the_tests_guard_is_on_somewhere(
    repo, home, tmp_path
):
    def has_batch():
        return "PostToolBatch" in (home / ".claude/settings.json").read_text()

    other = Repo.create(tmp_path / "depot")
    repo.run("setup")
    assert not has_batch()
    other.run("guard", "on", "tests", "--command", "true")
    assert has_batch()
    repo.run("setup"), repo.run("guard", "off", "tests")
    assert has_batch()
    other.run("config", "set", "guards.tests.enabled", "false")
    assert not has_batch()


@pytest.mark.parametrize("mend", [("setup",), ("doctor", "--fix")])
def test_an_unused_batch_hook_of_an_earlier_setup_is_taken_out(repo, home, mend):
    repo.run("setup")
    path = home / ".claude/settings.json"
    current, earlier = json.loads(path.read_text()), json.loads(path.read_text())
    earlier["hooks"]["PostToolBatch"] = earlier["hooks"]["Stop"]
    path.write_text(json.dumps(earlier))
    repo.run(*mend)
    assert json.loads(path.read_text()) == current


def test_without_the_batch_event_the_tests_follow_each_call(repo):
    repo.run("setup"), repo.run("config", "set", "guards.tests.command", "echo broken; false")
    assert "broken" in repo.session(HINDMARK_GUARDS_TESTS_ENABLED="1").edit("cart.py")
