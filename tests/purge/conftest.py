from tests.sharing.conftest import ann, bob, team  # noqa: F401
