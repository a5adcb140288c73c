import pytest

from tests.support.recall import skills_in, user_skills, write_skill
from tests.support.transcript import Transcript

pytestmark = pytest.mark.slow

HELM = "Write a Helm chart for Kubernetes"


@pytest.fixture
def helm(repo):
    path = write_skill(user_skills(), "helm", "Write Helm charts for Kubernetes")
    repo.run("skills")
    return path


def is_offered(repo, then=lambda session: session.answer("Written.")):
    session = repo.session()
    hint = session.prompt(HELM)
    then(session)
    return skills_in(hint) == ["helm"]


@pytest.mark.parametrize(
    "use",
    [
        lambda session, path: session.tool("Skill", {"skill": "ops:helm"}),
        lambda session, path: session.read(path),
        lambda session, path: session.bash(f"cat {path}"),
        lambda session, path: session.prompt("/helm for the API"),
    ],
    ids=["called", "read", "printed", "typed"],
)
def test_a_skill_that_three_sessions_pass_over_is_not_offered_until_one_uses_it(repo, helm, use):
    assert [is_offered(repo) for _ in range(4)] == [True, True, True, False]
    assert repo.json("skills", HELM)["items"] == []

    use(repo.session(), helm)

    assert is_offered(repo)


def test_a_session_that_never_answered_has_passed_nothing_over(repo, helm):
    assert all(is_offered(repo, then=lambda session: None) for _ in range(5))


def test_words_that_the_projects_sessions_are_full_of_call_for_no_skill(repo, other):
    write_skill(user_skills(), "ops", "Audit firewall rules, proxies and gateway certificates")
    for number in range(10):
        session = Transcript(repo.path, f"s{number}").prompt("Go on")
        session.say("The gateway passes it to the proxy and the firewall. " * 400)
    prompt = "Rename the variable that holds the proxy's address in the gateway's firewall module"
    for project in (repo, other):
        project.run("index")

    assert [len(project.json("skills", prompt)["items"]) for project in (repo, other)] == [0, 1]
