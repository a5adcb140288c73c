"""Random and derived identifiers."""

from __future__ import annotations

import os
from hashlib import blake2b

_BYTES = 10
SHORT = 8


def random_id() -> str:
    return os.urandom(_BYTES).hex()


def digest(content: str | bytes, secret: bytes = b"") -> str:
    """With a secret, nobody else can test a guess at the content against the result."""
    data = content if isinstance(content, bytes) else content.encode("utf-8", "surrogatepass")
    return blake2b(data, digest_size=_BYTES, key=secret).hexdigest()


def short(identifier: str) -> str:
    return identifier[:SHORT]
