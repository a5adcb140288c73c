"""What a sent form changes, and what it says."""

import html
import re

from tests.support.bank import text_of


def opened(site, memory):
    """The hidden and text fields of a memory's form, as a browser would send them untouched."""
    body = site.get(f"/memories/{memory}/edit").body
    fields = re.findall(r'<input (?:type="hidden" )?name="(\w+)"(?: value="([^"]*)")?', body)
    fields += re.findall(r'<textarea[^>]* name="(\w+)"[^>]*>(.*?)</textarea>', body, re.DOTALL)
    return {name: html.unescape(value).replace("\n", "\r\n") for name, value in fields}


def test_a_form_changes_only_what_was_typed_over(repo, serve):
    memory = repo.remember("Deploy on Mondays\nat noon")
    site = serve(repo)
    form = opened(site, memory)
    assert "Nothing has changed" in site.post(f"/memories/{memory}/edit", **form).body
    repo.run("remember", "Deploy on Mondays\nat noon", "--why", "support is in", "--pin")
    site.post(f"/memories/{memory}/edit", **form | {"about": "README.md"})
    item = repo.json("show", memory)
    assert (item["why"], item["pinned"], item["about"]) == ("support is in", True, ["README.md"])

    page = site.post(f"/memories/{memory}/edit", **form | {"why": "it is quiet"})
    assert "changed elsewhere meanwhile, to why: “support is in”" in page.text
    assert repo.json("show", memory)["why"] == "support is in"
    again = dict(re.findall(r'name="(was_\w+)" value="(\w+)"', page.body))
    site.post(f"/memories/{memory}/edit", **form | again | {"why": "it is quiet"})
    assert repo.json("show", memory)["why"] == "it is quiet"


def test_a_reason_reaches_the_lessons_file_and_a_files_own_entry_offers_no_edit(repo, serve):
    repo.run("bank", "init", "--yes")
    memory = repo.remember("Biscuit tokens", "--kind", "rejection", "--why", "unmaintained")
    site, path = serve(repo), repo.json("show", memory)["path"]
    page = site.post(f"/memories/{memory}/edit", **opened(site, memory) | {"why": "too slow"})
    assert "because too slow" in page.text and "Why: too slow" in text_of(repo, path)
    repo.write(path, "# Lessons\n\n- Seed the database after the migrations.\n")
    (entry,) = [one["id"] for one in repo.json("list")["items"] if one["in_file_only"]]
    page = site.get(f"/memories/{entry}/edit")
    assert "edit that file" in page.text
    assert f"{entry}/edit" not in page.body + site.get("/memories").body


def test_adding_an_existing_text_says_so_and_keeps_its_reason(repo, serve):
    memory = repo.remember("Round half to even", "--why", "audits")
    site = serve(repo)
    page = site.post("/memories/new", text="Round half to even", why="habit")
    assert "says this already, because audits" in page.text and "habit" in page.text
    assert f'/memories/{memory[:8]}"' in page.body
    assert repo.json("show", memory)["why"] == "audits"
    assert "Already remembered" in site.post("/memories/new", text="Round half to even").body


def test_set_a_goal_sets_that_of_the_thread_whose_briefing_is_shown(repo, serve):
    repo.worktree("side").run("list")
    repo.run("goal", "Sell teapots")
    site = serve(repo)
    link = re.search(r'href="([^"]*)">set a goal', site.get(thread="side").body)[1]
    action = re.search(
        r'editor" method="post" action="([^"]*)"', site.open(html.unescape(link)).body
    )
    site.post(html.unescape(action[1]).removeprefix(site.start), text="Sell cups", kind="goal")
    assert repo.texts("--kind", "goal") == ["Sell teapots"]
    assert repo.texts("--kind", "goal", "--thread", "side") == ["Sell cups"]


def test_the_form_marks_a_milestone_as_planned(repo, serve):
    repo.run("list")
    site = serve(repo)
    site.post("/memories/new", text="Refunds work", kind="milestone", planned="on")
    (item,) = repo.json("list")["items"]
    assert not item["done"]
    site.post(f"/memories/{item['id']}/edit", **opened(site, item["id"]))
    assert repo.json("show", item["id"])["done"]
