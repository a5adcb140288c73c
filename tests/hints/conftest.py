from tests.search.conftest import in_process, other, shop, zone  # noqa: F401
