import json

import pytest

from hindmark import jsontext
from hindmark.clients.claude import hooks
from hindmark.hook.observe import observe
from tests.support import world

TAX = """def total(prices):
    return sum(prices)


def round_half(amount):
    return round(amount, 2)
"""


@pytest.fixture
def shop(repo):
    repo.commit("Add tax", {"src/tax.py": TAX, "src/cart.py": "from tax import total\n"})
    return repo


@pytest.fixture
def rewrite(shop):
    def rewrite(old, new, repo=shop):
        path = repo.path / "src/tax.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return rewrite


@pytest.fixture
def in_process(monkeypatch):
    """Hooks run in the test's own process, which is many times quicker."""

    def run_hook(payload, **_):
        activity = hooks.parse(jsontext.loads(json.dumps(payload)))
        return json.loads(hooks.render(activity, observe(activity)) or "{}")

    monkeypatch.setattr(world, "run_hook", run_hook)
