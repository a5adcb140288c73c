import pytest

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
