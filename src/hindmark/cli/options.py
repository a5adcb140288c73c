"""The types of arguments and options that commands share, as the parser is told of them."""

from __future__ import annotations

from typing import Annotated

from cyclopts import Parameter, validators

_POSITIVE = validators.Number(gte=1, lte=10**9)

AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON.")]
Yes = Annotated[bool, Parameter(name=("--yes", "-y"), help="Go ahead without asking.")]
Limit = Annotated[int | None, Parameter(help="Show at most this many.", validator=_POSITIVE)]
Thread = Annotated[str | None, Parameter(help="Another thread than the current one, by name.")]
Id = Annotated[str, Parameter(help="A memory's id, or any unique start of it.")]
MoreIds = Annotated[str, Parameter(help="More ids.")]
Words = Annotated[str, Parameter(allow_leading_hyphen=True)]
Reason = Annotated[str | None, Parameter(allow_leading_hyphen=True)]
Said = Annotated[
    str, Parameter(allow_leading_hyphen=True, help="One statement, or - to read it from stdin.")
]
