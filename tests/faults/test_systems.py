"""What Windows does otherwise, acted out here, and files as a crash or an editor leaves them."""

import os
import sys

import pytest

from hindmark import files
from hindmark.clients.json_file import JsonFile
from hindmark.clients.toml_file import TomlFile
from hindmark.errors import HindmarkError
from hindmark.snapshots import text_folder
from tests.support.recall import found
from tests.support.transcript import Transcript
from tests.support.world import Repo

pytestmark = pytest.mark.slow


def test_on_windows_a_write_waits_for_a_reader_to_close_the_file(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def reluctant(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(os, "replace", reluctant)
        files.write(str(tmp_path / "notes"), b"new")
    assert (tmp_path / "notes").read_bytes() == b"new"


def test_on_windows_a_snapshot_cannot_name_a_device_or_another_file(monkeypatch):
    special = ["c:/a.md", "a.md:b", "NUL", "a/con.md", "com1/a.md", "a.md.", "a /b.md"]
    plain = ["console.md", "a/null.md", "my notes.md"]
    assert all(map(text_folder.is_safe, special + plain))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert list(filter(text_folder.is_safe, special + plain)) == plain


def test_a_transcript_whose_start_a_crash_left_as_zeros_is_read(repo):
    Transcript(repo.path, "s").raw(bytes(4096)).prompt("Feed the zebra")
    assert found(repo, "zebra") == ["s"]


def test_settings_in_an_encoding_that_cannot_hold_the_path_are_left_untouched(tmp_path):
    path = tmp_path / "config.toml"
    path.write_bytes(b"# Caf\xe9\n")
    settings = TomlFile(str(path), {})
    settings.add("mcp_servers", "hindmark", {"command": "/home/表/hindmark"}, {})
    with pytest.raises(HindmarkError, match="not in UTF-8"):
        settings.save()
    assert path.read_bytes() == b"# Caf\xe9\n"


@pytest.mark.parametrize("piece", ['\\"', "/* "])
def test_settings_with_a_long_string_or_comment_left_open_are_refused(tmp_path, piece):
    (tmp_path / "settings.json").write_text("{}" + piece * 500_000)
    with pytest.raises(HindmarkError, match="not valid JSON"):
        JsonFile(str(tmp_path / "settings.json"), {}, allows_comments=True)


def test_sessions_stay_with_their_project_when_it_and_their_transcripts_move(repo, tmp_path):
    transcript = Transcript(repo.path, "s").prompt("Feed the zebra")
    repo.run("index")
    moved = Repo(repo.path.rename(tmp_path / "moved"))
    transcript.path = (
        transcript.path.parent.rename(transcript.path.parent.with_name("x")) / "s.jsonl"
    )
    transcript.prompt("Wash the walrus")

    assert "in 1 project" in moved.run("index")
    assert found(moved, "zebra") == found(moved, "walrus") == ["s"]
