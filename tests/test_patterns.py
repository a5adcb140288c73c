import re
import sys

import pytest

from hindmark import patterns

SOURCE = r"(?i)(?P<name>pass\w*|clé)=(\d+)(?P<rest>[^\s,]*)"
TEXT = "PASSWORD=12ab, CLÉ=7"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "kept").mkdir()
    monkeypatch.setattr(patterns, "FOLDER", str(tmp_path / "kept"))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    return tmp_path / "kept"


def found(pattern):
    return [(m.span(), m.groups(), m.groupdict(), m.lastgroup) for m in pattern.finditer(TEXT)]


def test_a_kept_pattern_is_the_same_and_is_not_compiled_again(monkeypatch):
    expected = found(re.compile(SOURCE))
    assert found(patterns.Pattern(SOURCE)) == expected and len(expected) == 2
    with monkeypatch.context() as changed:
        changed.delattr(re, "compile")
        again = found(patterns.Pattern(SOURCE))
    assert again == expected


def test_a_damaged_one_is_compiled_again(folder):
    patterns.Pattern(SOURCE).search("")
    (path,) = folder.iterdir()
    whole = path.read_bytes()
    for place in range(0, len(whole), 23):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert patterns.Pattern(SOURCE).compiled == re.compile(SOURCE)


def test_with_nowhere_to_keep_it_a_pattern_still_works(folder):
    folder.rmdir()
    assert found(patterns.Pattern(SOURCE)) == found(re.compile(SOURCE)) and not folder.exists()
