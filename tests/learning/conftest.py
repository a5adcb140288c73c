import pytest

from tests.support.model import Model


@pytest.fixture
def model(repo):
    return Model(repo)
