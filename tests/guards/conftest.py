import json

import pytest

from hindmark.clients.claude import hooks
from hindmark.hook.respond import respond
from tests.support import world


@pytest.fixture
def in_process(monkeypatch):
    """Sessions call the hook's code without starting a process, which is many times quicker."""

    def run_hook(payload, **environment):
        with monkeypatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, value)
            activity = hooks.parse(payload)
            return json.loads(hooks.render(activity, respond(activity)) or "{}")

    monkeypatch.setattr(world, "run_hook", run_hook)
