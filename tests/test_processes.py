import signal
import subprocess
import sys

import pytest

from hindmark import processes
from tests.support.warm import is_running, wait_until

LINGERING = "trap '' TERM INT HUP; sleep 60 & echo $! > new; mv new pid"


def run(script, folder, seconds=30, max_bytes=10_000_000, **more):
    return processes.run(
        ["sh", "-c", script], folder=str(folder), seconds=seconds, max_bytes=max_bytes, **more
    )


def wait_for_its_end(folder):
    wait_until(lambda: not is_running(int((folder / "pid").read_text())))


def test_text_passes_both_ways_with_the_status_the_folder_and_the_environment(tmp_path):
    (tmp_path / "name").write_text("here ")
    sent = "é" * 1_000_000
    script = 'cat; cat name >&2; echo "$WORD" >&2; exit 3'
    done = run(script, tmp_path, stdin=sent, environment={"WORD": "given"})
    assert (done.status, done.output == sent, done.errors) == (3, True, "here given\n")


def test_a_program_need_not_read_its_input(tmp_path):
    assert run("echo ok", tmp_path, stdin="x" * 1_000_000).output == "ok\n"


def test_only_the_ends_of_standard_error_are_kept(tmp_path):
    errors = run("(echo first; seq 500000; echo last) >&2", tmp_path).errors
    assert (errors[:5], errors[-5:], len(errors)) == ("first", "last\n", 8_000)


@pytest.mark.slow
@pytest.mark.parametrize("closing", ["", "exec >&- 2>&-;"])
def test_the_time_limit_ends_the_whole_group(tmp_path, closing):
    with pytest.raises(processes.TimeLimit, match="sh did not end within 1 s"):
        run(f"{closing} {LINGERING}; wait", tmp_path, seconds=1)
    wait_for_its_end(tmp_path)


def test_the_output_limit_ends_the_whole_group(tmp_path):
    with pytest.raises(processes.OutputLimit, match="more than 1,000 bytes"):
        run(f"{LINGERING}; yes", tmp_path, max_bytes=1_000)
    wait_for_its_end(tmp_path)


def test_what_a_program_leaves_running_is_ended_and_not_waited_for(tmp_path):
    assert run(f"{LINGERING}; echo done", tmp_path).output == "done\n"
    wait_for_its_end(tmp_path)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_the_group_ends_with_the_process_that_started_it(tmp_path, number):
    call = f"run(['sh', '-c', {LINGERING + '; wait'!r}], seconds=60, max_bytes=1)"
    command = [sys.executable, "-c", f"from hindmark.processes import run; {call}"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as parent:
        wait_until((tmp_path / "pid").exists)
        parent.send_signal(number)
    wait_for_its_end(tmp_path)


def test_a_missing_program_is_an_os_error():
    with pytest.raises(FileNotFoundError):
        processes.run(["no-such-program"], seconds=5, max_bytes=1)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_that_comes_just_as_a_program_starts_ends_it_too(tmp_path, number):
    script = f"""
import os, pathlib, subprocess
from hindmark import processes

def start_and_signal(command, start=subprocess.Popen, **options):
    started = start(command, **options)
    if command[0] == "sleep":
        pathlib.Path("pid").write_text(str(started.pid))
        os.kill(os.getpid(), {number.value})
    return started

subprocess.Popen = start_and_signal
processes.run(["sleep", "60"], seconds=60, max_bytes=1)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == -number
    wait_for_its_end(tmp_path)
