"""The safety rules, and the command itself."""

import os
import signal
import socket
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support import site as sites
from tests.support.world import Repo

PLAN = "The launch is on Friday"


@pytest.fixture
def site(repo, serve):
    repo.remember(PLAN)
    return serve(repo)


def test_nothing_is_shown_without_the_token(site, repo, serve):
    other = serve(repo)
    for path in (f"{site.start}/memories", f"{site.root}/static/page.js", f"{site.root}/", "/"):
        for query, cookie in (("", ""), ("?token=", "hindmark="), ("?token=%C3%A9", other.cookie)):
            reply = site.send("GET", path + query, Cookie=cookie)
            assert (reply.status, reply.headers["Set-Cookie"]) == (403, None)
            assert "hindmark ui" in reply.body and site.root not in reply.body
    assert site.send("GET", f"{site.start}?token={other.token}").status == 403

    launch = site.send("GET", f"{site.start}/memories?token={site.token}")
    assert PLAN in launch.text and site.token not in launch.body
    expected = f"{site.cookie}; Path={site.root}; HttpOnly; SameSite=Strict"
    assert launch.headers["Set-Cookie"] == expected


def test_only_its_own_host_is_answered(site):
    def status(host):
        return site.send("GET", f"{site.start}?token={site.token}", Host=host).status

    assert status(site.host) == status(f"localhost:{site.port}") == 200
    for host in (f"shop.example:{site.port}", "127.0.0.1", f"{site.host}.shop.example", ""):
        assert status(host) == 403


def test_a_change_needs_a_post_from_the_page_itself(site, repo):
    forget = f"{site.start}/memories/{repo.json('list')['items'][0]['id']}/forget"
    for origin in ("http://shop.example", "null", "http://127.0.0.1", f"https://{site.host}"):
        assert site.send("POST", forget, Cookie=site.cookie, Origin=origin).status == 403
        assert site.send("GET", site.start, Cookie=site.cookie, Origin=origin).status == 403
    assert site.send("POST", forget, Cookie=site.cookie).status == 403
    assert site.send("POST", forget, Origin=site.origin).status == 403
    for method in ("GET", "HEAD", "PUT", "DELETE"):
        assert site.send(method, forget, Cookie=site.cookie, Origin=site.origin).status == 405
    assert repo.texts() == [PLAN]
    assert site.send("POST", forget, Cookie=site.cookie, Origin=site.origin).status == 303
    assert repo.texts() == []


def test_every_reply_has_the_policy(site):
    replies = site.get(), site.get("/absent"), site.send("GET", "/")
    for reply in (*replies, site.open(f"{site.root}/static/base.css")):
        policy = reply.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'; ") and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "*" not in policy and "http" not in policy
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
    assert {reply.headers["Cache-Control"] for reply in replies} == {"no-store"}


def test_a_form_leads_back_only_to_the_page(site, repo):
    memory = repo.json("list")["items"][0]["id"]
    own = {"Cookie": site.cookie, "Origin": site.origin}
    for back in ("//shop.example/", "https://shop.example/", "javascript:void(0)"):
        reply = site.send("POST", f"{site.start}/memories/{memory}/pin", f"back={back}", **own)
        assert reply.headers["Location"] == f"{site.start}/memories/{memory}"
        assert back not in site.get("/memories/new", back=back).body


@pytest.mark.slow
def test_the_command_opens_a_browser_with_a_ticket_for_one_use(repo, tmp_path, monkeypatch):
    repo.remember(PLAN)
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with sites.command(repo.path) as (site, process):
        assert site.address.startswith("http://127.0.0.1:")
        deadline = time.monotonic() + 60
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        ticket = urlsplit(opened.read_text().strip())
        assert site.token not in ticket.query
        assert [site.send("GET", f"{ticket.path}?{ticket.query}").status for _ in "12"] == [
            200,
            403,
        ]
        assert PLAN in site.get("/memories").text

        if Path("/proc/net/tcp").exists():  # Linux lists what listens where
            listed = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()]
            assert {
                r[1] for r in listed if r[1].endswith(f":{site.port:04X}") and r[3] == "0A"
            } == {f"0100007F:{site.port:04X}"}
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert process.stderr.read() == "Keep this address to yourself. Ctrl-C stops the page.\n"


def test_a_port_that_is_taken_is_named(repo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        output = repo.attempt("ui", "--no-open", "--port", port)
    assert output.status == 1
    assert output.err.startswith(f"error: cannot serve on port {port}: Address already in use")
    assert repo.attempt("ui", "--port", 70_000).status == 2


@pytest.mark.slow
def test_the_demo_shows_a_week_and_leaves_nothing(home, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with sites.command(Repo(home).path, "--demo", "--no-open") as (site, process):
        said = site.get().text
        assert "Landed feat/cart" in said and "Branch rejected Keep sessions in Redis" in said
        assert "Phase: Move auth from sessions to JWT" in said
        assert "db.migrate()" in site.get("/review", at=1).text
        assert "RS256" in site.get("/snapshots").text
        process.send_signal(signal.SIGHUP)  # its terminal is closed
        assert process.wait(60) == 0
    assert (os.listdir(scratch), os.listdir(home)) == ([], [".gitconfig"])
