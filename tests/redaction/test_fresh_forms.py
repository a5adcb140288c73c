"""The 100 forms that the benchmark reports on. `«kind»` stands for a value, `⏎` for a new line."""

import base64
import random
import re
import string
import uuid
from pathlib import Path

from hindmark.redaction.redact import redact

FORMS = Path(__file__).with_name("fresh_forms.txt").read_text(encoding="utf-8").splitlines()
# A plain word with only a space before it, and a value with no name at all.
MISSES = ["nmcli dev wifi connect Office password «word»", 'const stripe = new Stripe("«base62»");']


def invented(kind, chance):
    def drawn(alphabet, length):
        return "".join(chance.choices(alphabet, k=length))

    word = "".join(drawn("bdfgklmprstvz", 1) + drawn("aeiou", 1) for _ in range(5))
    return {
        "word": word,
        "mixed": word.title() + drawn(string.digits, 2),
        "symbols": drawn(string.ascii_letters, 4)
        + drawn("!@#$%^*(", 2)
        + drawn("0123456789xyzXYZ", 5),
        "hex": chance.randbytes(16).hex(),
        "uuid": str(uuid.UUID(bytes=chance.randbytes(16))),
        "base62": drawn(string.ascii_letters + string.digits, 36),
        "base64": base64.b64encode(chance.randbytes(32)).decode(),
    }[kind]


def gets_through(form, chance):
    """Whether five characters in a row are left of any of five values."""
    before, kind, after = re.split("[«»]", form.replace("⏎", "\n"))
    for value in (invented(kind, chance) for _ in range(5)):
        left = redact(before + value + after)
        if any(value[start : start + 5] in left for start in range(len(value) - 4)):
            return True
    return False


def test_only_the_known_misses_get_through():
    chance = random.Random(0)
    assert len(FORMS) == 100
    assert [form for form in FORMS if gets_through(form, chance)] == MISSES
