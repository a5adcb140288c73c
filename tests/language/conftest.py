from tests.search.conftest import zone  # noqa: F401
