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
