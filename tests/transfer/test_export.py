import json
import random
import shutil

import pytest
from markdown_it import MarkdownIt

from hindmark.clients.claude import memory_folder
from tests.support.other_tools import TOKEN, purge_memory, stored_bytes
from tests.support.transcript import Transcript
from tests.support.world import Repo, faults, isolated_environment

pytestmark = pytest.mark.slow


@pytest.fixture
def worked(repo):
    """A project with something of every kind."""
    repo.commit("Add totals", {"cart.py": "def total():\n    return 1\n"})
    repo.remember("Round half to even", "--kind", "lesson", "--pin", "--about", "cart.py::total")
    repo.run("forget", repo.remember("Use floats", "--kind", "decision"))
    repo.remember("Answer briefly", "--scope", "user")
    repo.git("checkout", "-qb", "feat/vat")
    repo.run("goal", "Charge VAT")
    repo.remember("Rates are per country 税", "--kind", "decision", "--why", "the law\nsays so")
    repo.commit("Add rates", {"rates.py": "DE = 19\n"})
    session = Transcript(repo.path, branch="feat/vat").prompt("Add VAT to the invoice totals")
    session.edit("cart.py").bash("pytest", "FAILED test_vat.py::test_rate\n1 failed in 0.1s", 1)
    session.say("Two options:\n1. A table of rates\n2. A flat rate\n\nWhich?").prompt("1")
    session.say("Added the table.\n\nNext: reduced rates.")
    Repo(memory_folder.of(str(repo.path), str(repo.path))).write("MEMORY.md", "Likes tabs\n")
    repo.run("index")
    return repo


def clone_of(repo, path):
    repo.git("clone", "--quiet", ".", str(path))
    return Repo(path)


def view(repo):
    snapshots = repo.json("snapshot", "log")["items"]
    listed = repo.json("list", "--all")["items"]
    return listed, repo.json("log")["items"], repo.run("brief"), snapshots[-1]


def test_an_export_is_read_back_whole_on_another_machine(worked, tmp_path, monkeypatch):
    file, before = tmp_path / "shop.jsonl", view(worked)
    worked.run("export", file, "--with-user")
    assert file.stat().st_mode & 0o777 == 0o600
    for name, value in isolated_environment(tmp_path / "laptop").items():
        monkeypatch.setenv(name, value)
    clone = clone_of(worked, tmp_path / "clone")

    planned = clone.json("import", file, "--dry-run")
    assert clone.texts("--all") == []
    assert clone.json("import", file) == planned | {"dry_run": False}

    assert view(clone) == before
    assert "mined" in {step["origin"] for step in before[1] if step["kind"] == "THINK"}
    assert clone.json("search", "invoice")["items"][0]["kind"] == "session"
    assert clone.json("import", "jsonl", file)["imported"] == {}
    again = set(clone.run("export", "--format", "jsonl", "--with-user").split("\n"))
    assert {
        line for line in file.read_text().split("\n")[1:-2] if '"snapshot"' not in line
    } <= again
    clone.run("snapshot", "restore", before[3]["id"], "--yes")
    assert (
        "Likes tabs"
        in Repo(memory_folder.of(str(clone.path), str(clone.path)))
        .path.joinpath("MEMORY.md")
        .read_text()
    )
    assert faults() == []


def test_a_new_clone_that_has_the_transcripts_gets_each_step_once(worked, tmp_path):
    worked.run("export", tmp_path / "shop.jsonl")
    before = [item["text"] for item in worked.json("log")["items"]], worked.texts("--all")
    shutil.rmtree(worked.store)
    worked.run("import", tmp_path / "shop.jsonl")
    assert ([item["text"] for item in worked.json("log")["items"]], worked.texts("--all")) == before


def test_a_branch_gets_its_memories_whenever_it_is_checked_out(worked, tmp_path):
    worked.run("export", tmp_path / "shop.jsonl", "--no-trace")
    assert not any(
        said in (tmp_path / "shop.jsonl").read_text() for said in ("invoice", "tabs", "briefly")
    )
    busy = clone_of(worked, tmp_path / "busy")
    busy.remember("Already noted here")
    worked.git("checkout", "-q", "main")
    later = clone_of(worked, tmp_path / "later")

    for clone in (busy, later):
        clone.run("import", tmp_path / "shop.jsonl")

    assert {"Already noted here", "Rates are per country 税"} <= set(busy.texts())
    assert "Rates are per country 税" not in later.texts()
    later.git("checkout", "-q", "feat/vat")
    assert later.lines()["Phase"].startswith("Charge VAT")


def test_a_file_can_neither_leak_nor_revive_nor_erase(repo, tmp_path):
    kept, purged = repo.remember("Keep this"), repo.remember("Purge this")
    exported = repo.run("export", "--format", "jsonl")
    (tmp_path / "old.jsonl").write_text(exported.replace("Keep this", f"Keep {TOKEN}"))
    other = Repo.create(tmp_path / "other")
    assert other.json("import", tmp_path / "old.jsonl")["redacted"] == 1
    assert TOKEN.encode() not in stored_bytes(other)

    purge_memory(repo, purged)
    assert repo.json("import", tmp_path / "old.jsonl")["skipped"]["records that were purged"] == 1
    assert repo.texts("--all") == ["Keep this"]

    purge_memory(other, kept)
    other.run("export", tmp_path / "new.jsonl")
    assert "purge markers that would erase" in repo.run("import", tmp_path / "new.jsonl")
    assert repo.texts("--all") == ["Keep this"]


def test_a_damaged_file_is_named_and_the_rest_comes_over(repo, tmp_path):
    for said in ("One", "Two", "Three", "Four"):
        repo.remember(said)
    header, *records, end = repo.run("export", "--format", "jsonl", "--no-trace").splitlines()
    newer = records[-1].replace('"v":1', '"v":2').replace('"id":"e-', '"id":"e-0')
    file, other = tmp_path / "shop.jsonl", Repo.create(tmp_path / "other")

    def attempt(*lines, encoding="utf-8"):
        file.write_text("\r\n".join(lines), encoding=encoding)
        return other.attempt("import", file)

    assert "does not start as" in attempt("# Memory of shop").err
    assert "does not start as" in attempt().err
    assert "upgrade Hindmark" in attempt('{"hindmark": 2}', *records, end).err
    assert "has lost 3 records" in attempt(header, *records[:-3], end).err
    cut = attempt(header, records[-3][:50], records[-2], newer, records[-1][:50], encoding="utf-16")
    assert cut.status == 1 and "record 2 of" in cut.err and "is cut short" in cut.err
    assert other.texts("--all") == ["Three", "One"]
    assert json.loads(newer) in map(
        json.loads, other.run("export", "--format", "jsonl").splitlines()
    )
    assert attempt(header, *records, end).status == 0 and len(other.texts()) == 4


def spoiled(value, chance):
    """With one value, at any depth, replaced by one of another type."""
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.1:
        return chance.choice(
            [None, 7, -1, 2**70, 1.5, True, "", "x", [], [3], [{}], {}, {"id": []}]
        )
    key = chance.choice(
        [*value, *["data"] * 20 * ("data" in value)]
        if isinstance(value, dict)
        else range(len(value))
    )
    copy = value.copy()
    copy[key] = spoiled(value[key], chance)
    return copy


def test_no_value_of_a_wrong_type_breaks_the_project(worked, tmp_path):
    chance, (header, *records, end) = (
        random.Random(7),
        worked.run("export", "--format", "jsonl").split("\n")[:-1],
    )
    lines = list(records)
    for number, record in enumerate(records * 12):
        renamed = record.replace('"id":"e-', f'"id":"e-{number}').replace(
            '"id":"s-', f'"id":"s-{number}'
        )
        given = json.loads(renamed)
        key = next(key for key in given if key != "ref")
        lines.append(json.dumps(given | {key: spoiled(given[key], chance)}))
    (tmp_path / "bad.jsonl").write_text("\n".join([header, *lines, end]))
    clone = clone_of(worked, tmp_path / "clone")

    assert "damaged parts" in clone.attempt("import", tmp_path / "bad.jsonl").err

    for command in (
        "brief --depth 3",
        "list --all",
        "log",
        "thread list",
        "search VAT",
        "snapshot log",
        "export --all --with-trace",
        "show HEAD",
    ):
        clone.run(*command.split())
    clone.session().start()
    assert faults() == []


@pytest.mark.parametrize(
    "odd",
    [
        {"action": "choice", "choices": [{"question": "Which?", "answer": "A", "options": [[]]}]},
        {"action": "choice", "choices": [{"question": "Which?", "answer": "A", "options": [3]}]},
        {"action": "command", "committed": None},
    ],
)
def test_an_odd_step_stops_neither_catch_up_nor_show(worked, tmp_path, odd):
    records = [json.loads(line) for line in worked.run("export", "--format", "jsonl").splitlines()]
    edit = next(r["event"] for r in records if "edited" in r.get("event", {}).get("data", {}))
    edit["data"] |= odd
    edit["id"] = "s-odd"
    edit["session"] = "from-elsewhere"
    (tmp_path / "odd.jsonl").write_text("\n".join(map(json.dumps, records)))
    worked.commit("Add VAT", {"cart.py": "VAT = 19\n"})

    worked.attempt("import", tmp_path / "odd.jsonl")

    worked.run("index")
    assert worked.json("show", "HEAD")["text"] == "Add VAT"
    assert faults() == []


def test_markdown_has_each_thread_and_keeps_private_things_out_unless_asked(worked):
    document = worked.run("export")

    titles = [line for line in document.splitlines() if line.startswith("#")]
    assert titles == [
        "# Memory of shop",
        "## The whole project",
        "### Lessons",
        "## feat/vat",
        "### Goals",
        "### Decisions",
    ]
    assert (
        "  - Why: the law  \n    says so\n" in document and "  - About: cart.py::total" in document
    )
    more = worked.run("export", "--all", "--with-trace", "--with-user")
    for said in ("Use floats", "Add VAT to the invoice", "Answer briefly"):
        assert said in more and said not in document


@pytest.mark.parametrize(
    "said",
    [
        "<img src=x> ![a](b) &amp; *c* _d_ a_b ~~e~~ \\",
        "One\n# Title\n1. item\n> quote\n===\n```\nfence\n- [x] box",
        "a `b\n<b>c` d ``<i> e",
    ],
)
def test_stored_text_stays_text_in_markdown(repo, said):
    repo.remember(said)
    tokens = MarkdownIt("commonmark").enable("strikethrough").parse(repo.run("export"))
    item = [token for token in tokens if token.type == "inline"][-1].children
    before_marks = item[: [child.type for child in item].index("em_open")]
    assert (
        "".join(
            c.content if c.type == "text" else {"hardbreak": "\n"}[c.type] for c in before_marks
        )
        == said + " "
    )


def test_no_file_is_replaced_unasked(repo):
    assert "add --force" in repo.attempt("export", "README.md").err
    assert "is a folder" in repo.attempt("export", ".", "--force").err
    repo.run("export", "README.md", "--force")
    assert (repo.path / "README.md").read_text().startswith("# Memory of shop")


def test_a_file_cannot_declare_what_is_here_to_be_published(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    theirs, ours = other.remember("Theirs"), repo.remember("Ours")
    header, *records, end = other.run("export", "--format", "jsonl", "--no-trace").splitlines()
    fields = {"id": "e-1", "kind": "receipt", "subject": None, "data": {"names": [theirs, ours]}}
    receipt = json.dumps({"ref": "trace", "event": json.loads(records[-1])["event"] | fields})
    (tmp_path / "other.jsonl").write_text("\n".join([header, *records, receipt, end]))

    repo.run("import", tmp_path / "other.jsonl")

    assert f'{{"names":["{theirs}"]}}' in repo.run("export", "--format", "jsonl")
