import pytest

from tests.support.world import Repo


def setting(repo, key):
    found = repo.json("config", "get", key)
    return found["value"], found["source"]


@pytest.fixture
def users_file(home):
    return Repo(home).write(".config/hindmark/config.toml", "")


def test_each_later_source_overrides_the_one_before(repo, monkeypatch):
    key = "across_projects"
    assert setting(repo, key) == (False, "default")
    repo.run("config", "set", key, "true")
    assert setting(repo, key) == (True, "user")
    repo.run("config", "set", key, "no", "--scope", "project")
    assert setting(repo, key) == (False, "project")
    repo.run("config", "set", key, "on", "--scope", "local")
    assert setting(repo, key) == (True, "local")
    monkeypatch.setenv("HINDMARK_ACROSS_PROJECTS", "0")
    assert setting(repo, key) == (False, "environment")


def test_a_cloned_file_cannot_loosen_privacy(repo):
    repo.write(".hindmark.toml", "across_projects = true\nprivate = true\n")
    assert "may not set across_projects" in repo.attempt("config", "list").err
    assert setting(repo, "across_projects") == (False, "default")
    assert setting(repo, "private") == (True, "project")
    assert repo.attempt("config", "set", "private", "false", "--scope", "project").status == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_setting_a_key_keeps_comments_line_ends_and_encoding(repo, users_file, encoding):
    users_file.write_bytes("# café\r\n[briefing]\r\ndepth = 1 # short\r\n".encode(encoding))
    repo.run("config", "set", "briefing.depth", "0")
    assert users_file.read_bytes() == "# café\r\n[briefing]\r\ndepth = 0 # short\r\n".encode(
        encoding
    )
    repo.run("config", "set", "excluded", "/表, /b")
    assert setting(repo, "excluded") == (["/表", "/b"], "user")


@pytest.mark.parametrize(
    "content",
    [
        "[Briefing]\nDepth = 1\n",
        '"briefing.depth" = 1\n',
        "briefing.depth = 1\n",
        "[briefing]\rdepth = 1\r",
    ],
)
def test_a_key_is_set_however_the_file_spells_it(repo, users_file, content):
    users_file.write_bytes(content.encode())
    assert setting(repo, "briefing.depth") == (1, "user")
    repo.run("config", "set", "briefing.depth", "0")
    assert setting(repo, "briefing.depth") == (0, "user")
    assert users_file.read_text().lower().count("depth") == 1


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [("colour", "red", "no setting 'colour'"), ("briefing.depth", "9", "must be 0 or 1 or 2")],
)
def test_a_wrong_key_or_value_is_refused(repo, users_file, key, value, message):
    result = repo.attempt("config", "set", key, value)
    assert result.status == 1 and message in result.err
    assert users_file.read_text() == ""


def test_a_broken_file_is_named_and_left_untouched(repo, users_file):
    users_file.write_text("enabled = ")
    for arguments in (("list",), ("set", "enabled", "true")):
        assert str(users_file) in repo.attempt("config", *arguments).err
    assert users_file.read_text() == "enabled = "


def test_unsetting_uncovers_each_earlier_source_in_turn(repo, users_file):
    users_file.write_text("# Mine\nACROSS-PROJECTS = true\n[briefing]\ndepth = 0\nshow = false\n")
    repo.run("config", "set", "briefing.depth", "1", "--scope", "local")
    assert "It is 0 here, as set by: user" in repo.attempt("config", "unset", "briefing.depth").err
    assert "is not set there" in repo.run("config", "unset", "briefing.depth", "--scope", "project")
    for key in ("briefing.depth", "briefing.show", "across_projects"):
        assert setting(repo, key)[1] == "user"
        repo.run("config", "unset", key)
        assert setting(repo, key)[1] == "default"
    assert users_file.read_text() == "# Mine\n[briefing]\n"
    assert not (repo.path / ".hindmark.toml").exists()
