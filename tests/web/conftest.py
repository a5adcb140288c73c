import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import clients
from tests.support import site as sites
from tests.support.world import OUTER_ENVIRONMENT, faults

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
_TIMEOUT = 30_000  # ms; the machine may be busy


@pytest.fixture
def serve():
    """Serves a folder, and fails the test if a view crashes."""
    with contextlib.ExitStack() as held:
        yield lambda place: held.enter_context(sites.in_process(getattr(place, "path", place)))
    assert faults() == []


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """For one module, since Playwright keeps an event loop running in this thread."""
    found = (shutil.which(name, path=OUTER_ENVIRONMENT["PATH"]) for name in _NAMES)
    executable = next(filter(None, found), None)
    if not executable:
        clients.lacking("the page is tested in Chromium, which is not on PATH")
    own = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": OUTER_ENVIRONMENT["PATH"]}
    expect.set_options(timeout=_TIMEOUT)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_FLAGS, env=own)


@pytest.fixture
def page(browser):
    """Fails the test if a script does."""
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", errors.append)
        yield page
    assert errors == []
