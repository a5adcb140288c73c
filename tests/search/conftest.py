import json
import time

import pytest

from hindmark import jsontext
from hindmark.clients.claude import hooks
from hindmark.hook.respond import respond
from tests.support import world
from tests.support.recall import write_past
from tests.support.world import Repo


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    """Hooks run in the test's own process, which is many times quicker."""

    def run_hook(payload, **_):
        activity = hooks.parse(jsontext.loads(json.dumps(payload)))
        return json.loads(hooks.render(activity, respond(activity)) or "{}")

    monkeypatch.setattr(world, "run_hook", run_hook)


@pytest.fixture(autouse=True)
def zone(home):
    """Sets the user's time zone, which starts as UTC."""
    with pytest.MonkeyPatch.context() as patch:

        def set_zone(name):
            patch.setenv("TZ", name)
            time.tzset()

        set_zone("UTC")
        yield set_zone
    time.tzset()


@pytest.fixture
def shop(repo):
    """A project with a few past sessions, indexed."""
    repo.transcripts = write_past(repo)
    repo.run("index")
    return repo


@pytest.fixture
def other(tmp_path):
    return Repo.create(tmp_path / "depot")
