"""SIGKILL at many points of a push, a pull and a purge."""

import json
from collections import Counter

import pytest

from tests.support import doomed
from tests.support.health import assert_no_process_lingers, assert_whole, user_data
from tests.support.team import Team, holders, lesson

pytestmark = pytest.mark.slow


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def kills(attempt):
    """Once to count the points, then at every other chosen one, since a sync is slow."""
    killed = 0
    for point in doomed.points(attempt(0))[::2]:
        killed += attempt(point) is None
        assert_no_process_lingers()  # git has a process group of its own
        yield point
    assert killed > 1


def command(repo, point, *arguments):
    return doomed.run(doomed.COMMAND, point, *arguments, cwd=repo.path)


def test_a_killed_push_loses_and_doubles_nothing(team):
    ann, said = team.clone("ann"), []

    def push(point):
        said.append(f"Lesson {point}")
        lesson(ann, said[-1])
        return command(ann, point, "push")

    push(-1)  # the first has more to do than the rest
    for _ in kills(push):
        ann.run("push")
        sent = Counter(json.loads(line)["data"]["text"] for line in team.lines())
        assert sent == Counter(said)
    assert_whole(ann, said)


def test_a_killed_pull_loses_and_doubles_nothing(team):
    ann, bob, said = team.clone("ann"), team.clone("bob"), ["Bob's own"]
    lesson(bob, said[0])

    def pull(point):
        said.append(f"Lesson {point}")
        lesson(ann, said[-1])
        ann.run("push")
        return command(bob, point, "pull")

    pull(-1)
    for _ in kills(pull):
        bob.run("pull")
        assert Counter(bob.texts()) == Counter(said)
    assert_whole(bob, said)


@pytest.mark.parametrize("killed", ["purge", "push", "pull"])
def test_a_purge_that_is_killed_anywhere_on_its_way_takes_all_and_nothing_else(team, killed):
    ann, bob = team.clone("ann"), team.clone("bob")
    lesson(ann, "Stays")

    def stages(point):
        purge = (ann, "purge", "--matching", f"Quince{point}z", "--yes")
        return [purge, (ann, "push"), (bob, "pull")][: 3 if killed == "pull" else 2]

    def attempt(point):
        lesson(ann, f"The gateway takes Quince{point}z")
        ann.run("push")
        if killed == "pull":
            bob.run("pull")
        for repo, *arguments in stages(point):
            if arguments[0] == killed:
                passed = command(repo, point, *arguments)
                assert_no_process_lingers()
            repo.run(*arguments)
        return passed

    for point in kills(attempt):
        assert holders(f"Quince{point}z", ann.store, bob.store, user_data()) == []
        assert b"Quince" not in team.history()
    bob.run("pull")
    for repo in (ann, bob):
        assert_whole(repo, ["Stays"])
