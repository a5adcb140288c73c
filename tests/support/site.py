"""The page, served by the real command or in this process, and plain HTTP to it."""

import contextlib
import html
import http.client
import re
import socket
import subprocess
import threading
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from hindmark.web import server
from tests.support.world import HINDMARK


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: str

    @property
    def text(self):
        """What the main part says."""
        main = self.body.partition("<main")[2].partition(">")[2].partition("</main>")[0]
        return " ".join(html.unescape(re.sub("<[^>]*>", "", main)).split())


class Site:
    def __init__(self, address):
        launch = urlsplit(address)
        self.address, self.host, self.port = address, launch.netloc, launch.port
        self.origin, self.start = f"http://{launch.netloc}", launch.path
        self.root = "/" + launch.path.split("/")[1]
        self.token = launch.query.removeprefix("token=")
        self.cookie = f"hindmark={self.token}"

    def url(self, view=""):
        return self.origin + self.start + view

    def send(self, method, path, body=None, **headers):
        """With only the headers given."""
        with contextlib.closing(http.client.HTTPConnection(self.host, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())

    def open(self, path):
        reply = self.send("GET", path, Cookie=self.cookie)
        return self.open(reply.headers["Location"]) if reply.status == 303 else reply

    def get(self, view="", **query):
        return self.open(f"{self.start}{view}?{urlencode(query)}")

    def post(self, view, **form):
        own = {"Cookie": self.cookie, "Origin": self.origin}
        reply = self.send("POST", self.start + view, urlencode(form), **own)
        return self.open(reply.headers["Location"]) if reply.status == 303 else reply

    def undo(self, page):
        return self.post("/undo", change=re.search(r'name="change" value="(\w+)"', page.body)[1])


@contextlib.contextmanager
def in_process(folder, origin="person", port=0):
    """Many times quicker than the command."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        web, gate = server.prepare(listener, str(folder), origin)
        site = Site(gate.address(server.first_view(str(folder))))
        thread = threading.Thread(target=web.run, args=([listener],))
        thread.start()
        try:
            yield site
        finally:
            web.should_exit = True
            thread.join()


@contextlib.contextmanager
def command(folder, *options):
    """The site, and the process that serves it."""
    line = [HINDMARK, "ui", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, cwd=folder, **pipes) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield Site(address), process
        finally:
            process.terminate()
