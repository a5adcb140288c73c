import errno
import os
import subprocess
import sys

import pytest

from hindmark import files


def test_a_write_that_fails_leaves_the_old_content_and_no_litter(tmp_path, monkeypatch):
    path = tmp_path / "folder/file"
    files.write(str(path), b"old")

    def full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        files.write(str(path), b"new")
    assert {file.name: file.read_bytes() for file in path.parent.iterdir()} == {"file": b"old"}


def test_a_file_that_is_mounted_on_its_own_is_rewritten_in_place(tmp_path, monkeypatch):
    def busy(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    path = tmp_path / "folder/file"
    files.write(str(path), b"older")
    monkeypatch.setattr(os, "replace", busy)
    files.rewrite(str(path), b"new")
    assert {file.name: file.read_bytes() for file in path.parent.iterdir()} == {"file": b"new"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write as another user")
def test_a_file_that_root_rewrites_keeps_its_owner(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text("{}")
    os.chown(path, 1000, 1001)
    files.rewrite(str(path), b"[]")
    assert (path.stat().st_uid, path.stat().st_gid, path.read_text()) == (1000, 1001, "[]")


def test_a_lock_is_freed_when_its_holder_is_killed(tmp_path):
    lock = files.Lock(str(tmp_path / "lock"), 0)
    script = f"from hindmark import files; files.Lock({lock.path!r}, 0).acquire(); input('!')"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        assert holder.stdout.read(1) == b"!" and not lock.acquire()
        holder.kill()
    assert lock.acquire()
    lock.release()


SAVED = [
    ("cp1251", "- Никогда не запускай миграции после заполнения базы\n"),
    ("shift_jis", "- マイグレーションはシードの前に実行すること\n"),
    ("gbk", "- 不要在迁移之前填充数据库\n"),
    ("cp1252", "- The café’s menu — naïve caching breaks “prices”\n"),
    ("cp1252", "- Le café est très naïve, à côté de la fenêtre\n"),
    ("utf-8", "- Use encoding: cp1252 for the café export\n"),
    ("utf-8", "✅🎉 → ❌\n"),
    ("utf-8", "Renumbered from 6→5 and 7→6\n"),
    ("utf-8", "- café\0 next\n"),
    ("utf-8", ""),
    ("utf-8-sig", "café\r\n"),
    ("utf-16", "café\r\n"),
    ("utf-16-be", "\ufeffcafé\r\n"),
    ("utf-16-le", "# Progress\n"),
    ("utf-32", "café\n"),
]


@pytest.mark.parametrize(("codec", "text"), SAVED)
def test_a_file_reads_as_it_was_written_and_is_saved_the_same_way(codec, text):
    data = text.encode(codec)
    assert files.decode(data) == text.removeprefix("\ufeff")
    assert files.Encoding(data).encode(files.decode(data)) == data
