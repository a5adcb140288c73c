import pytest

from hindmark.language import meaning


def closeness(one, other):
    return meaning.closeness(meaning.of_text(one), meaning.packed([other]))


def test_other_words_for_a_thing_are_closer_than_an_unrelated_text():
    asked = "make the pictures smaller"
    assert closeness(asked, asked) == pytest.approx(1, abs=0.001)
    assert closeness(asked, "Images are resized") > 0.3 > closeness(asked, "Invoices round VAT")


def test_the_closest_of_several_texts_counts():
    stored = meaning.packed(["Invoices round VAT", "", "Resize images"])
    assert meaning.closeness(meaning.of_text("resizeImages"), stored) > 0.99


@pytest.mark.parametrize("odd", ["", "the of", "12 34", "кэш сессий", "我们", "x" * 500, "\ud800"])
def test_a_text_without_english_words_is_close_to_nothing(odd):
    assert closeness(odd, "cache") == closeness("cache", odd) == 0


def test_a_rare_word_is_spelled_by_its_tokens():
    # As the `tokenizers` library has them, from the same file.
    assert meaning.tokens("cache") == [7090]
    assert meaning.tokens("kubernetes") == [413, 17547]
    assert meaning.tokens("idempotency") == [1957, 1526, 327, 3819]


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("Handle Stripe webhooks", True),
        ("Fix this: db.ExecuteUpdate(s => s.SetProperty(b => b.Url, url)); HTTP_PROXY", True),
        ("Bitte die Rechnungen in Franken runden", False),
        ("Hay que redondear las facturas a cinco céntimos", False),
        ("Почини округление в invoice.py", False),
    ],
)
def test_only_english_is_judged_by_its_meaning(text, is_english):
    assert meaning.is_english(text) == is_english
