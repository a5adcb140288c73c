import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark import jsontext

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


@given(values)
def test_it_reads_and_writes_what_the_standard_module_does(value):
    assert jsontext.dumps(value) == json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    assert jsontext.loads(json.dumps(value, indent=1)) == value


@pytest.mark.parametrize("text", ["", "{", "{} {}", "[" * 100_000], ids=len)
def test_what_is_not_json_is_a_value_error(text):
    with pytest.raises(ValueError):
        jsontext.loads(text)
