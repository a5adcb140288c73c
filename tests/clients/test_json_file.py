import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark.clients.claude import install as claude
from hindmark.clients.json_file import JsonFile
from hindmark.errors import HindmarkError

anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a é"\\{}[],:\n表', max_size=6),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab{", max_size=2), inner),
    max_leaves=4,
)
groups = st.lists(st.fixed_dictionaries({"hooks": st.lists(anything, max_size=2)}), max_size=2)
rules = st.lists(st.sampled_from(["Bash(ls)", "mcp__hindmark__recall"]), max_size=2)
documents = st.fixed_dictionaries(
    {},
    optional={
        "env": anything,
        "hooks": st.dictionaries(st.sampled_from(["Stop", "SessionStart", "Other"]), groups),
        "permissions": st.fixed_dictionaries({}, optional={"allow": rules, "deny": rules}),
        "model": anything,
    },
)


@st.composite
def saved_files(draw):
    """A document with any white space wherever JSON allows it, in any encoding."""

    def gap():
        return draw(st.sampled_from(["", " ", "\n  ", "\r\n\t", "\n\n"]))

    def spell(value):
        if isinstance(value, dict):
            items = [f"{json.dumps(k)}{gap()}:{spell(v)}" for k, v in value.items()]
            return f"{gap()}{{{gap()}{(',' + gap()).join(items)}}}{gap()}"
        if isinstance(value, list):
            return f"{gap()}[{gap()}{','.join(map(spell, value))}]{gap()}"
        return gap() + json.dumps(value, ensure_ascii=False) + gap()

    return spell(draw(documents)).encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


def edit(path, receipt, change):
    file = JsonFile(str(path), receipt)
    change(file)
    file.save()
    return path.read_bytes()


@pytest.mark.slow
@given(original=saved_files())
def test_adding_is_repeatable_and_removing_restores_every_byte(tmp_path, original):
    path, receipt = tmp_path / "settings.json", {}
    path.write_bytes(original)

    def add(folder):
        hook = f"{folder}/hindmark-hook"
        return edit(path, receipt, lambda file: claude.add_to_settings(file, hook, ["recall"]))

    assert add("/old") == add("/old")
    assert len(json.loads(add("/new"))["hooks"]["PostToolUse"]) == 1
    assert edit(path, receipt, claude.remove_from_settings) == original


def test_a_file_that_changed_since_it_was_read_is_not_overwritten(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text("{}")
    file = JsonFile(str(path), {})
    file.put(("ours",), 1)
    path.write_text('{"theirs": 1}')
    with pytest.raises(HindmarkError, match="changed by something else"):
        file.save()
    assert path.read_text() == '{"theirs": 1}'


@given(data=st.data(), document=documents)
def test_comments_stay_where_a_client_allows_them(tmp_path, data, document):
    gaps = st.sampled_from(["", "\n", ' // a, "b\n', "/* }, */"])
    tokens = json.JSONEncoder().iterencode(document)
    original = "".join(token + data.draw(gaps) if token in "{}]," else token for token in tokens)
    path, receipt = tmp_path / "settings.json", {}
    path.write_text(original)

    for change in (lambda f: f.append(("hooks", "Stop"), 1), lambda f: f.put(("new", "a"), 2)):
        file = JsonFile(str(path), receipt, allows_comments=True)
        change(file)
        file.save()
    file = JsonFile(str(path), receipt, allows_comments=True)
    assert (file.get("hooks", "Stop")[-1], file.get("new")) == (1, {"a": 2})
    file.remove(("new", "a"))
    file.remove_items(("hooks", "Stop"), lambda item: item == 1)
    assert file.text == original
