"""Remotes that are away, refuse, lose things, or want a password."""

import base64
import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hindmark.git import trees
from tests.support.team import MEMORY, lesson
from tests.support.warm import is_running, wait_until
from tests.support.world import HINDMARK, Repo, faults

pytestmark = pytest.mark.slow

PASSWORD = "open-sesame-42"


def hook(team, name, script):
    path = team.remote.write(f"hooks/{name}", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def fails(repo, *arguments):
    output = repo.attempt(*arguments)
    assert (output.status, output.out) == (1, "")
    return output.err


def test_having_no_remote_or_a_bad_setting_is_explained(repo, ann, tmp_path):
    assert "shop has no remote to share through" in fails(repo, "push")
    assert "is not a git repository" in fails(Repo(tmp_path / "home"), "pull")
    for name in ("one", "two"):
        repo.git("remote", "add", name, "../nowhere")
    assert "there are several remotes: one, two" in fails(repo, "sync")
    for key, values in {
        "sync.prefix": [
            "refs/heads/",
            "hindmark",
            "refs/tags/x",
            "refs/a b/",
            "refs/*/",
            "refs/a..b",
        ],
        "sync.remote": ["upstream", "--upload-pack=/bin/false"],
    }.items():
        for value in values:
            ann.run("config", "set", key, "--", value)
            assert key in fails(ann, "push") and key in ann.run("status")


def test_a_project_file_can_neither_redirect_memory_nor_turn_sync_on(team, ann):
    ann.write(".hindmark.toml", '[sync]\nauto = true\nremote = "../x.git"\nprefix = "refs/x/"\n')
    lesson(ann, "Stays until it is pushed")
    ann.run("index")
    assert MEMORY not in team.refs()
    ann.run("push")
    assert MEMORY in team.refs()


def test_an_unreachable_or_refusing_remote_loses_nothing(team, ann, bob):
    lesson(ann, "Survives")
    away = team.remote.path.rename(team.folder / "away")
    for command in ("push", "pull"):
        assert "cannot fetch from origin" in (said := fails(ann, command))
        assert "does not appear to be a git repository" in said and "nothing is lost" in said
    away.rename(team.remote.path)
    hook(
        team, "update", 'case "$1" in refs/heads/*) ;; *) echo "only branches here"; exit 1;; esac'
    )
    said = fails(ann, "push")
    assert "only branches here" in said and "sync.prefix refs/heads/hindmark/" in said
    assert "1 memory: run" in ann.run("status")
    for repo in (ann, bob):
        repo.run("config", "set", "sync.prefix", "refs/heads/hindmark/")
        repo.run("sync")
    assert bob.texts() == ["Survives"]


def test_a_deleted_ref_is_filled_again_by_any_clone(team, ann, bob):
    lesson(ann, "From Ann")
    ann.run("push")
    lesson(bob, "From Bob")
    bob.run("sync")
    team.remote.git("update-ref", "-d", MEMORY)
    assert "has been deleted on origin" in bob.attempt("pull").err
    assert len(bob.texts()) == 2
    assert bob.run("push") == "Pushed to origin: 2 memories\n"
    cara = team.clone("cara")
    cara.run("pull")
    assert "(from Ann) From Ann" in cara.run("list") and "Nothing to push" in ann.run("sync")


@pytest.mark.parametrize("moment", ["pre-receive", "post-receive"])
def test_a_kill_in_mid_push_loses_and_doubles_nothing(team, ann, bob, moment):
    lesson(ann, "Survives")
    os.mkfifo(gate := team.folder / "gate")
    script = hook(team, moment, f"echo $$ > {gate}; exec sleep 60")
    with subprocess.Popen([HINDMARK, "push"], cwd=ann.path, stderr=subprocess.DEVNULL) as pushing:
        its_git = os.getpgid(int(gate.read_text()))
        pushing.kill()
        assert its_git != os.getpgrp()
    wait_until(lambda: not is_running(its_git))
    script.unlink()
    (ann.store / "remote.git/refs/outgoing.lock").touch()
    ann.run("push")
    bob.run("pull")
    assert bob.texts() == ["Survives"] and len(team.lines()) == 1


def test_a_ref_that_is_not_ours_is_left_alone(team, ann):
    lesson(ann, "Waits")
    blob = team.remote.git("rev-parse", "main:README.md")
    for target, cause in ((blob, "is not a commit"), ("main", "holds other files")):
        team.remote.git("update-ref", MEMORY, target)
        assert f"{MEMORY} on origin {cause}" in fails(ann, "sync")
        assert team.remote.git("rev-parse", MEMORY) == team.remote.git("rev-parse", target)
    team.remote.git("update-ref", "-d", MEMORY)
    assert "1 memory" in ann.run("push")


def test_a_remote_with_a_missing_object_is_reported(team, ann, bob):
    lesson(ann, "Lost on the server")
    ann.run("push")
    (name,) = trees.listing(str(team.remote.path), MEMORY).values()
    (team.remote.path / "objects" / name[:2] / name[2:]).unlink()
    assert "cannot fetch from origin" in fails(bob, "pull")


@pytest.mark.parametrize("lost", ["objects", "config"])
def test_a_damaged_mirror_is_made_again(ann, bob, lost):
    lesson(ann, "One")
    ann.run("push")
    subprocess.run(["rm", "-r", ann.store / "remote.git" / lost], check=True)
    lesson(ann, "Two")
    assert ann.run("sync").endswith("Pushed to origin: 1 memory\n")
    assert "2 memories" in bob.run("pull")


def test_automatic_sync_is_opt_in_and_never_sends_traces(team, ann, bob, monkeypatch):
    ann.run("trace", "think", "A private thought")
    lesson(ann, "From Ann")
    ann.run("index")
    ann.run("config", "set", "sync.auto", "true", "--scope", "user")
    ann.run("index")
    assert MEMORY not in team.refs()  # the user's own setting waits for one push by hand
    ann.run("config", "set", "sync.auto", "true")
    monkeypatch.setenv("HINDMARK_BACKGROUND", "1")
    session = ann.session()
    session.prompt("A private prompt")
    session.answer("Done.")
    ann.wait_for_catch_up()
    monkeypatch.setenv("HINDMARK_BACKGROUND", "0")
    assert team.refs() == ["refs/heads/main", MEMORY] and b"private" not in team.history()
    assert bob.texts() == []
    bob.run("index")
    assert bob.texts() == ["From Ann"]


def test_automatic_sync_gives_up_on_a_silent_remote_and_says_so_in_status(ann):
    lesson(ann, "Waits")
    ann.git("config", "--global", "protocol.http.allow", "always")
    for key, value in (("sync.auto", "true"), ("sync.timeout_seconds", "1")):
        ann.run("config", "set", key, value)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://ann:{PASSWORD}@127.0.0.1:{silent.getsockname()[1]}/shop.git"
        ann.git("remote", "set-url", "origin", address)
        ann.run("index")
    assert "cannot fetch from origin: no answer within 1 s" in ann.run("status")
    assert faults() == []


@pytest.fixture
def served(team):
    """The team's remote behind `git http-backend` and a password. Gives its address."""
    wanted = "Basic " + base64.b64encode(f"dev:{PASSWORD}".encode()).decode()

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            if self.headers.get("Authorization") != wanted:
                self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
                return
            path, _, query = self.path.partition("?")
            variables = {
                "GIT_PROJECT_ROOT": str(team.folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REMOTE_USER": "dev",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
                "HTTP_GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            }
            done = subprocess.run(
                ["git", "http-backend"], input=body, env=os.environ | variables, capture_output=True
            )
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

        do_GET = do_POST = answer

    team.remote.git("config", "--global", "protocol.http.allow", "always")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/remote.git"
        server.shutdown()


def test_sync_and_purge_work_over_http_with_a_credential_helper(
    team, ann, bob, served, monkeypatch
):
    helper = f'!f() {{ test "$1" = get && echo username=dev && echo password={PASSWORD}; }}; f'
    for repo in (ann, bob):
        repo.git("remote", "set-url", "origin", "shop:remote.git")
        repo.git("config", f"url.{served.removesuffix('remote.git')}.insteadOf", "shop:")
    ann.git("config", "credential.helper", helper)
    doomed = lesson(ann, "The door code is quince-77")
    assert f"Anyone who can read {served}" in ann.attempt("sync").err

    assert "could not read Username" in fails(bob, "pull")
    asked = team.folder / "asked"
    monkeypatch.setenv("GIT_ASKPASS", str(hook(team, "ask", f"touch {asked}")))
    bob.run("config", "set", "sync.auto", "true")
    bob.run("index")
    assert "could not read Username" in bob.run("status") and not asked.exists()

    bob.git("config", "--global", "credential.helper", helper)
    lesson(bob, "From Bob")
    bob.run("sync")
    assert len(bob.texts()) == 2 and "Sync failed" not in bob.run("status")
    ann.run("purge", doomed, "--yes")
    for repo in (ann, bob):
        repo.run("sync")
        assert repo.texts() == ["From Bob"]
    assert b"quince" not in team.history()


def test_a_password_in_the_remotes_address_is_never_shown(ann, served):
    ann.run("config", "set", "sync.remote", served.replace("//", f"//dev:{PASSWORD}@"))
    lesson(ann, "Goes")
    output = ann.attempt("push")
    assert output.out == f"Pushed to {served}: 1 memory\n"
    assert PASSWORD not in output.err + ann.run("status")
