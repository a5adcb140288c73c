import pytest

CART = """\
TAX_RATE = 20


class Cart:
    def total(self):
        return sum(item.price for item in self.items)

    def add(self, item):
        self.items.append(item)


def apply_discount(cart, code):
    return cart.total() - code.amount
"""


@pytest.fixture
def cart():
    return CART


@pytest.fixture
def root(repo):
    """Of `repo`, which now has `shop/cart.py`."""
    repo.commit("Add the cart", {"shop/cart.py": CART})
    return str(repo.path)
