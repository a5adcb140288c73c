"""The page in Chromium, used as a person would."""

import contextlib
import http.server
import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hindmark.snapshots import take
from tests.support import learning, model
from tests.support import site as sites
from tests.support.transcript import Transcript
from tests.support.world import Repo

pytestmark = pytest.mark.slow

SEED = "def seed(db):\n    db.insert('teapot')\n"
MARKUP = "<img src=x onerror=alert(1)></textarea></title><script>alert(2)</script>\"'{{7*7}}"


def press(page, *keys):
    """Keys that each lead to a page."""
    for key in keys:
        with page.expect_navigation():
            page.keyboard.press(key)


def test_searching_sessions_by_keyboard(repo, serve, page):
    Transcript(repo.path).prompt("Speed up checkout").say("The invoices were cached twice.")
    Transcript(repo.path).prompt("Paint the shed").say("It is green.")
    site = serve(repo)
    page.goto(site.address)
    assert page.url == site.url()  # the token leaves the address bar
    press(page, "4")
    expect(page.locator("[data-row]")).to_have_count(2)
    page.keyboard.type("/caching invoice")
    press(page, "Enter")
    assert page.url == site.url("/sessions?q=caching+invoice")
    expect(page.locator("mark")).to_have_text(["invoices", "cached"])
    page.keyboard.press("j")
    press(page, "Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Speed up checkout")
    expect(page.locator(".answer mark")).to_have_text(["invoices", "cached"])


def test_adding_editing_and_finding_a_memory(repo, serve, page):
    repo.remember("Ship on Mondays")
    site = serve(repo)
    page.goto(site.address)
    press(page, "2", "a")
    page.get_by_label("What to remember").press_sequentially("Taxes are in €")  # no key acts here
    page.get_by_label("Kind").select_option("decision")
    press(page, "Control+Enter", "e")
    page.get_by_label("What to remember").fill("Taxes are in cents")
    page.get_by_label("Why").fill("floats drift")
    press(page, "Control+Enter")
    expect(page.locator(".history")).to_contain_text("It said: Taxes are in €")
    with page.expect_navigation():
        page.get_by_role("button", name="Project").click()
    (item,) = repo.json("list", "--kind", "decision")["items"]
    assert (item["text"], item["why"]) == ("Taxes are in cents", "floats drift")
    assert (item["scope"], item["origin"]) == ("project", "person")

    press(page, "2")
    page.keyboard.press("x")  # no row is chosen yet
    page.keyboard.type("jj?x?")  # nor does a key act behind the list of keys
    press(page, "p", "p")  # the choice follows its row up and down
    assert not any(one["pinned"] for one in repo.json("list")["items"])
    press(page, "x")
    assert repo.texts() == ["Taxes are in cents"]
    press(page, "p")  # the choice has moved to the row that is left
    assert repo.json("show", item["id"])["pinned"]
    with page.expect_navigation():
        page.get_by_label("State").select_option("forgotten")
    page.keyboard.press("j")
    press(page, "r", "2")
    page.keyboard.type("/monday")
    press(page, "Enter")
    expect(page.locator("[data-row]")).to_have_text(["Ship on Mondays"])


def test_a_review_takes_one_key_each_and_is_undone(repo, serve, page):
    repo.commit("Seed", {"seed.py": SEED})
    repo.remember("Migrate before seeding", "--kind", "lesson", "--about", "seed.py::seed")
    repo.commit("Seed more", {"seed.py": SEED.replace("teapot", "kettle")})
    repo.remember("Release notes follow the changelog format")
    repo.remember("Release notes must follow the changelog format")
    asked = {"questions": [{"question": "How are prices stored?", "options": [{"label": "Cents"}]}]}
    answers = {"answers": {"How are prices stored?": "Cents"}}
    Transcript(repo.path).tool("AskUserQuestion", asked, result=answers)
    repo.run("index")
    before = repo.json("review")
    assert [item["concerns"] for item in before["items"]] == [
        ["stale"],
        ["duplicate"],
        ["suggested"],
    ]
    page.goto(serve(repo).address)
    expect(page.locator(".badge")).to_have_text("3")

    press(page, "3")
    expect(page.locator(".diff .added")).to_contain_text("kettle")
    press(page, "j")
    expect(page.locator(".verdict h2")).to_have_text("Do these say the same?")
    press(page, "k", "y", "o", "x")
    expect(page.locator(".empty")).to_contain_text("Nothing needs a review")
    assert repo.texts() == ["Release notes follow the changelog format", "Migrate before seeding"]
    assert repo.json("review")["items"] == []

    press(page, "u", "u", "u")
    expect(page.locator(".badge")).to_have_text("3")
    assert repo.json("review") == before

    press(page, "j", "j", "e")
    page.get_by_label("What to remember").fill("Prices are cents")
    press(page, "Control+Enter")
    expect(page.locator(".badge")).to_have_text("2")
    assert repo.texts("--kind", "decision") == ["Prices are cents"]


def test_the_graph_and_the_briefing_are_switched_by_keyboard(repo, serve, page):
    repo.session().prompt("Rework the login form")
    page.goto(serve(repo).address)
    prompts, related = (page.get_by_role("switch", name=name) for name in ("Prompts", "Related"))
    expect(page.locator(".graph")).to_contain_text("Rework the login form")
    page.keyboard.press("p")
    expect(prompts).not_to_be_checked()
    expect(page.locator(".graph")).not_to_contain_text("Rework the login form")
    page.wait_for_load_state()
    related.press("Space")
    expect(related).to_be_checked()
    page.wait_for_load_state()
    page.keyboard.press("d")
    expect(page.locator(".briefing footer")).to_contain_text("of 400 characters")
    page.wait_for_load_state()
    page.set_viewport_size({"width": 800, "height": 400})
    page.keyboard.press("?")
    expect(page.get_by_role("heading", name="Keys")).to_be_in_viewport(ratio=1)
    expect(page.locator("#keys")).to_be_in_viewport(ratio=1)


def test_stored_text_stays_text_and_fits_a_phone(tmp_path, serve, page):
    repo = Repo.create(tmp_path / "<b>shop")
    said, branch = f"{MARKUP}\x1b[31m\u202e {'long' * 60}", "<svg/onload=alert(3)>\"'"
    repo.git("checkout", "--quiet", "-b", branch)
    repo.commit(said, {"<i>.py": SEED})
    memory = repo.remember(said, "--kind", "decision", "--why", said, "--about", "<i>.py")
    repo.write("<i>.py", f"{SEED}x = '''{MARKUP}'''\n")
    transcript = Transcript(repo.path, branch=branch).prompt(said).edit("<i>.py").bash(said)
    transcript.say(f"[a link](javascript:alert(4)) `{MARKUP}`\n# {MARKUP}")
    with repo.workspace() as workspace:
        Repo(Path(take.folder_of(workspace))).write("<u>.md", said)
    repo.run("index")
    site, noticed = serve(repo), []
    page.on("dialog", lambda dialog: (noticed.append(dialog.message), dialog.dismiss()))
    # Whatever is logged may be a breach of the policy, except that page.js beat the autofocus.
    late = "Autofocus processing was blocked because a document already has a focused element."
    page.on("console", lambda message: message.text == late or noticed.append(message.text))
    page.on("request", lambda r: r.url.startswith(site.origin + site.root) or noticed.append(r.url))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(site.address)
    views = ["?prompts=1", "/..", f"/memories?q={MARKUP}", f"/memories/{memory}", "/review"]
    views += [f"/memories/{memory}/edit", "/sessions?q=script", "/snapshots"]
    for view in [*views, f"/sessions/{transcript.session}?q=img"]:
        page.goto(site.url(view))
        shown = page.locator("main").text_content()
        assert "<img src=x onerror=alert(1)>" in shown and not re.search("[\x1b\u202e]", shown), (
            view
        )
        made = "main :is(img, script, i, u, [onload], [onerror], a[href^=javascript])"
        assert page.locator(made).count() == 0, view
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
    assert noticed == []


@pytest.fixture
def neighbour():
    """Another site on this machine. It serves `.page`, and keeps the cookies that it is sent."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.cookies.append(self.headers["Cookie"])
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(server.page.encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.cookies = []
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_another_local_site_can_neither_see_nor_change_anything(repo, serve, page, neighbour):
    memory = repo.remember("The launch is on Friday")
    site = serve(repo)
    assert page.goto(site.url("/memories")).status == 403
    page.goto(site.address)
    assert page.evaluate("document.cookie") == ""
    neighbour.page = (
        f'<iframe src="{site.url("/memories")}"></iframe>'
        f'<form method="post" action="{site.url(f"/memories/{memory}/forget")}"><button>Go</button>'
    )
    page.goto(f"http://127.0.0.1:{neighbour.server_port}/")
    assert set(neighbour.cookies) == {None}
    assert "Friday" not in page.frames[1].content()
    with page.expect_navigation() as sent:
        page.get_by_role("button").click()
    assert sent.value.status == 403
    assert repo.texts() == ["The launch is on Friday"]


def test_it_follows_the_theme_and_works_without_script(repo, serve, browser):
    memory = repo.remember("Ship on Mondays")
    site = serve(repo)
    with browser.new_context(java_script_enabled=False, color_scheme="dark") as context:
        page = context.new_page()
        page.goto(site.address)
        expect(page.locator("body")).to_have_css("background-color", "rgb(20, 21, 20)")
        page.goto(site.url(f"/memories/{memory}"))
        page.get_by_role("button", name="Forget").click()
        expect(page.get_by_role("status")).to_contain_text("Forgotten: Ship on Mondays")
    assert repo.texts() == []


def test_right_to_left_text_reads_from_the_right_in_every_view(repo, serve, page):
    said = "אחת login שתיים"  # laid out from the left, its first and last words change places
    repo.run("goal", said)
    memory = repo.remember(said, "--kind", "decision", "--why", said)
    session = Transcript(repo.path).prompt(said).say(said)
    places = """said => {
        const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = []
        while (walker.nextNode()) {
            const node = walker.currentNode, at = node.data.indexOf(said)
            const box = offset => {
                const range = new Range()
                range.setStart(node, offset), range.setEnd(node, offset + 1)
                return range.getBoundingClientRect()
            }
            if (at < 0 || (at && node.parentElement.closest(".graph"))) continue
            const first = box(at), last = box(at + said.length - 1)
            if (first.width) found.push(first.x > last.x)
        }
        return found
    }"""
    site = serve(repo)
    page.goto(site.address)
    views = ("", "/memories", f"/memories/{memory}", "/sessions", f"/sessions/{session.session}")
    for address in (*map(site.url, views), f"{site.origin}{site.root}/"):
        page.goto(address)
        assert set(page.evaluate(places, said)) == {True}, address
    page.goto(site.url(f"/memories/{memory}/edit"))
    expect(page.get_by_label("What to remember")).to_have_css("direction", "rtl")


def test_a_search_hit_opens_with_its_passage_unfolded_and_in_view(repo, serve, page):
    filler, found = "Nothing of note happened here. " * 120, "The ledger drifts by one cent a day."
    transcript = Transcript(repo.path)
    for number in range(35):
        transcript.prompt(f"Check ledger {number}").say(f"{filler} No drift.")
        if number == 32:
            transcript.say(f"{filler}\n\n{found}\n\n{filler}").edit("a.py").say("Checked it.")
    site = serve(repo)
    page.goto(site.address)
    page.goto(site.url("/sessions?q=ledger+drifts+cent"))
    expect(page.locator(".excerpt")).to_contain_text(found)
    page.locator("[data-row]").click()
    expect(page.locator("#turn-33 [data-passage]")).to_contain_text(found.rstrip("."))
    expect(page.locator("[data-passage]")).to_be_in_viewport(ratio=1)


def test_a_notice_covers_no_verdict_and_goes_and_a_double_click_judges_one(repo, serve, page):
    repo.commit("Seed", {"seed.py": SEED})
    for said in ("Migrate first", "Mind the locks", "Teapots come last"):
        repo.remember(said, "--about", "seed.py")
    repo.write("seed.py", "".join(f"x{n} = {n}\n" for n in range(200)))
    site = serve(repo)
    page.goto(site.address)
    page.goto(site.url("/review"))
    keep = page.get_by_role("button", name="Keep")
    with page.expect_navigation():
        keep.click()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    notice, buttons = page.get_by_role("status"), page.locator(".verdict > footer").bounding_box()
    assert notice.bounding_box()["y"] + notice.bounding_box()["height"] < buttons["y"]
    expect(keep).to_be_in_viewport(ratio=1)
    notice.evaluate("notice => notice.getAnimations()[0].finish()")
    expect(notice).to_be_hidden()
    assert len(repo.json("review")["items"]) == 2


def test_a_filter_and_a_save_keep_the_keyboards_place(repo, serve, page):
    for said in ("Ship on Mondays", "Taxes are in cents", "Logos are vectors"):
        repo.remember(said)
    page.goto(serve(repo).address)
    press(page, "2")
    page.get_by_label("Scope").focus()
    press(page, "ArrowDown")
    expect(page.get_by_label("Scope")).to_be_focused()
    page.keyboard.press("Escape")
    page.keyboard.type("jj")
    press(page, "e")
    page.keyboard.type(" only")
    press(page, "Control+Enter")
    expect(page.get_by_role("link", name="Taxes are in cents only")).to_be_focused()


def test_typed_text_survives_a_restart_of_the_server(repo, page):
    memory = repo.remember("Ship on Mondays")
    with sites.in_process(repo.path) as site:
        page.goto(site.address)
        page.goto(site.url(f"/memories/{memory}/edit"))
        page.get_by_label("Why").fill("support is in")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text(f"--port {site.port}")
    expect(page.get_by_label("Why")).to_have_value("support is in")
    with sites.in_process(repo.path, port=site.port) as site:
        page.goto(site.address)
        page.goto(site.url(f"/memories/{memory}/edit"))
        press(page, "Control+Enter")
    assert repo.json("show", memory)["why"] == "support is in"


def test_learned_memories_are_ticked_and_judged_by_keyboard_and_stay_text(repo, serve, page):
    words = ["Invoices are numbered by year", "Invoices are never deleted", f"Logos say {MARKUP}"]
    learning.said(repo, ". ".join(words)).bash(f"echo {MARKUP}")
    found = [model.item(one, one, when=[MARKUP]) for one in words]
    found[2]["rule"] = {"command": f"echo '{MARKUP[:28]}'*"}
    model.Model(repo).replies(*found, topic=MARKUP)
    last = learning.learned(repo)[-1]["id"]
    site = serve(repo)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(site.address)
    for view in ("/rules", "/learning", f"/memories/{last}", "/learned?by=session", "/learned"):
        page.goto(site.url(view))
        assert MARKUP[:28] in page.locator("main").text_content(), view
        assert page.locator("main :is(img, script)").count() == 0, view
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
    page.keyboard.type("jg")
    expect(page.locator("[data-ticked]")).to_have_text("2 ticked")
    press(page, "Y")
    expect(page.get_by_role("status")).to_contain_text("Confirmed: 2 memories")
    press(page, "x")
    expect(page.locator(".empty")).to_contain_text("All reviewed")
    press(page, "u", "u")
    expect(page.locator("[data-row]")).to_have_count(3)
