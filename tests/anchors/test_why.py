import pytest

from hindmark.mcp.tools import TOOLS
from tests.anchors.conftest import TAX
from tests.support.world import Repo

EVEN = TAX.replace("round(amount, 2)", "to_even(amount)")
NOTHING = "No session or memory is known to be behind it."


def prompts(found):
    sessions = [session for change in found["changes"] for session in change["sessions"]]
    return [turn["prompt"] for session in sessions for turn in session["turns"]]


def work(repo, prompt, content, subject=None):
    session = repo.session()
    session.prompt(prompt)
    session.tool("ExitPlanMode", {"plan": f"A plan to {prompt.lower()}"})
    session.edit("src/tax.py", content)
    if subject:
        session.commit(subject)
    session.answer("It is in place.")
    return session


def test_a_line_leads_to_its_commit_session_reasoning_and_memories_after_a_rename(shop):
    session = work(shop, "Round halves to even", EVEN, "Round to even")
    own = shop.remember("Banks round so", "--why", "audits", "--about", "src/tax.py::round_half")
    whole = shop.remember("All is in cents", "--about", "src/tax.py")
    shop.remember("Sum first", "--about", "src/tax.py::total")
    shop.git("mv", "src/tax.py", "src/vat.py")
    shop.commit("Rename")
    found = Repo(shop.path / "src").json("why", "vat.py:6:12")
    assert [item["id"] for item in found["items"]] == [own, whole]
    assert found["items"][0].keys() >= shop.json("show", own).keys()
    commit = shop.git("rev-parse", "--short=7", "HEAD^")
    assert shop.run("why", "src/vat.py:6").splitlines() == [
        "src/vat.py:6, in round_half",
        "",
        f"about round_half  note: Banks round so, because audits ({own[:8]}, just now)",
        f"about this file   note: All is in cents ({whole[:8]}, just now)",
        "",
        f"Commit {commit}: Round to even (Tester, just now, on main)",
        f"Session    {session.id[:8]}",
        "Asked      Round halves to even",
        "Reasoning  plan: A plan to round halves to even",
        "Answered   It is in place.",
    ]
    with shop.workspace() as workspace:
        said = TOOLS["code"].run(workspace, {"action": "why", "path": "src/vat.py:6"})
    assert "- Asked: Round halves to even" in said and "[about round_half]" in said
    limited = shop.json("why", "src/vat.py", "--limit", "1")
    assert (limited["omitted"], limited["changes_omitted"]) == (2, 1)


def test_a_symbol_or_a_range_leads_to_what_is_behind_those_lines_alone(shop):
    shop.remember("Carts are immutable", "--about", "src/cart.py")
    work(shop, "Round halves to even", EVEN, "Round to even")
    work(shop, "Sum exactly", EVEN.replace("sum(", "fsum("), "Sum exactly")
    assert shop.json("why", "src/tax.py::round_half") == shop.json("why", "src/tax.py:5-6")
    found = shop.json("why", "src/tax.py:5-6")
    assert (prompts(found), found["items"]) == (["Round halves to even"], [])
    assert shop.run("why", "src/tax.py:2-5").startswith("src/tax.py:2-5, in total, round_half\n")


def test_a_squashed_line_leads_to_the_one_turn_that_wrote_it(shop):
    shop.git("switch", "--quiet", "--create", "rounding")
    decision = shop.remember("Follow the bank", "--kind", "decision")
    work(shop, "Round halves to even", EVEN, "Round to even")
    work(shop, "Sum exactly", EVEN.replace("sum(", "fsum("), "Sum exactly")
    shop.git("switch", "--quiet", "main")
    shop.git("merge", "--squash", "rounding")
    squash = shop.commit("Rework the rounding")
    shop.git("branch", "-D", "rounding")
    found = shop.json("why", "src/tax.py:6")
    assert [(c["id"], c["thread"]) for c in found["changes"]] == [(squash, "rounding")]
    assert prompts(found) == ["Round halves to even"]
    assert [item["id"] for item in found["items"]] == [decision]
    assert prompts(shop.json("why", "src/tax.py:2")) == ["Sum exactly"]
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "--quiet", "--prune=now")
    assert prompts(shop.json("why", "src/tax.py:6")) == ["Round halves to even", "Sum exactly"]


def test_an_uncommitted_line_leads_to_the_turns_since_the_last_commit(shop):
    work(shop, "Round halves to even", EVEN, "Round to even")
    work(shop, "Sum exactly", EVEN.replace("sum(", "fsum("))
    found = shop.json("why", "src/tax.py:2")
    assert prompts(found) == ["Sum exactly"]
    assert found["remarks"] == ["line 2 of src/tax.py is not committed yet"]


def test_outside_git_a_file_leads_to_the_turns_that_edited_it(tmp_path):
    folder = Repo(tmp_path / "plain")
    folder.write("README.md")
    work(folder, "Round halves to even", EVEN)
    assert "Round halves to even" in folder.run("why", "src/tax.py:2")


def test_with_nothing_recorded_it_says_so_and_gives_the_message_without_secrets(shop):
    secret = "ghp_" + "a1B2" * 9
    shop.commit(
        f"Round\n\nAudits ask.\x1b[2J {secret}\n\nAcked-by: A <a@b.c>", {"src/tax.py": EVEN}
    )
    said = shop.run("why", "src/tax.py:6")
    assert NOTHING in said and "Audits ask." in said
    assert not any(unwanted in said for unwanted in (secret, "\x1b", "Acked-by"))
    assert shop.json("why", "src/tax.py:6")["items"] == []


def test_odd_files_get_an_honest_answer(shop):
    (shop.path / "logo.png").write_bytes(b"\x89PNG\0\0")
    (shop.path / "link.py").symlink_to(Repo(shop.path.parent).write("outside.py"))
    shop.commit("Add odd files", {"été :1.py": "def (\n", "big.txt": "x\n" * 600_000})
    (shop.path / "src/cart.py").unlink()
    for place, remark in {
        "logo.png:1": "is binary",
        "link.py:1": "link",
        "big.txt": "large",
        "src/cart.py:1": "is gone; this is how it last stood",
        "été :1.py:1": "Add odd files",
    }.items():
        said = shop.run("why", place)
        assert remark in said and NOTHING in said, said
    assert "is binary, so what it uses is unknown" in shop.attempt("related", "logo.png").err


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("src/tx.py:2", "did you mean src/tax.py?"),
        ("src/tax.py:99", "it has 6 lines"),
        ("src/tax.py:two", "did you mean src/tax.py?"),
        ("src/tax.py::totl", "did you mean total?"),
        ("src", "is a folder"),
        ("../outside.py", "is not a file of the project"),
    ],
)
def test_a_place_that_is_not_there_is_refused(shop, place, message):
    result = shop.attempt("why", place)
    assert result.status == 1 and message in result.err
