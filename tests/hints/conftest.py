from tests.search.conftest import other, shop, zone  # noqa: F401
