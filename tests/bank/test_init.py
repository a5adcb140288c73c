import pytest

from tests.support.bank import SAVED, text_of

PROJECT = {
    "README.md": "# Shop\n\n[![ci](a)](b)\n\nSells hats online.\n\n## Features\n- A basket\n",
    "package.json": '{"scripts": {"test": "vitest"}, "dependencies": {"@hats/ui": "1"}}',
    "pnpm-lock.yaml": "",
    "src/app.js": "",
}


def everything(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*.md")}


def test_five_files_are_filled_from_the_repository_and_the_documents(repo, home):
    repo.commit("Code", PROJECT)
    (home / "prd.md").write_text("## Target users\nMilliners.\n## Pricing\nAsk @~/.netrc\n")

    result = repo.json("bank", "init", "--from", home / "prd.md")

    brief, tech = (text_of(repo, f"memory-bank/{n}.md") for n in ("project-brief", "tech-context"))
    assert "## Purpose\n\nSells hats online.\n\n## Requirements\n\n- A basket\n" in brief
    assert "Pricing: Ask" in brief and " @" not in brief and str(home) not in brief
    assert "`pnpm test`" in tech and "`@hats/ui`" in tech and "`src/`" in tech
    assert "Milliners." in text_of(repo, "memory-bank/product-context.md")
    asked = " ".join(item["question"] for item in result["questions"])
    assert "Which problem" in asked and "tests run" not in asked and "Who uses" not in asked
    imports = [line for line in text_of(repo, "CLAUDE.md").splitlines() if line.startswith("@")]
    assert imports == [
        "@memory-bank/project-brief.md",
        "@memory-bank/product-context.md",
        "@memory-bank/tech-context.md",
        "@memory-bank/system-patterns.md",
        "@~/.config/hindmark/conventions.md",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "lessons"), [("five", "memory-bank/system-patterns.md"), ("three", "LESSONS.md")]
)
def test_a_new_bank_is_sound_silent_and_takes_lessons(repo, layout, lessons):
    repo.commit("Code", PROJECT)
    shown = repo.run("bank", "init", "--layout", layout)
    assert "merge=union" in shown and "need not be committed" in shown
    assert not (repo.path / ".gitattributes").exists()
    assert repo.run("bank", "audit") == "The bank is in order.\n"
    assert repo.session().start() == "" and repo.texts() == []

    before = everything(repo)
    repo.run("bank", "init")
    assert everything(repo) == before
    memory_id = repo.remember("Pin the image", "--kind", "lesson")
    assert text_of(repo, lessons) == (
        before[repo.path / lessons].decode()
        + f"\n- Lesson: Pin the image <!-- hindmark:{memory_id} -->\n"
    )


def test_what_exists_is_kept_under_its_own_name_and_encoding(repo):
    rules = "# Règles\n\n@memory-bank/projectbrief.md\n"
    (repo.path / "CLAUDE.md").write_bytes(SAVED["utf-16"](rules))
    repo.write("memory-bank/projectbrief.md", "Mine\n")

    result = repo.json("bank", "init")

    assert (result["kept"], result["changed"]) == (["memory-bank/projectbrief.md"], ["CLAUDE.md"])
    assert text_of(repo, "memory-bank/projectbrief.md") == "Mine\n"
    now = (repo.path / "CLAUDE.md").read_text("utf-16")
    assert now.startswith(rules) and now.count("projectbrief") == 1
    assert (repo.path / "CLAUDE.md").read_bytes() == SAVED["utf-16"](now)


def test_a_new_claude_md_keeps_agents_md_loaded(repo):
    repo.write("AGENTS.md", "Rules\n")
    repo.run("bank", "init")
    assert "@AGENTS.md\n" in text_of(repo, "CLAUDE.md")


@pytest.mark.slow
def test_with_union_two_worktrees_lessons_merge(repo):
    for _ in range(2):
        repo.run("bank", "init", "--layout", "three", "--union")
    assert text_of(repo, ".gitattributes") == "/LESSONS.md merge=union\n"
    repo.commit("Bank")
    for place, said in ((repo.worktree("other"), "There"), (repo, "Here")):
        place.remember(said, "--kind", "lesson")
        place.commit(said)
    repo.git("merge", "-q", "--no-edit", "other")
    assert text_of(repo, "LESSONS.md").count("- Lesson:") == 2
    assert repo.texts() == ["Here", "There"]


def test_a_refusal_comes_before_any_change(repo, tmp_path):
    assert "gone.md does not exist" in repo.attempt("bank", "init", "--from", "gone.md").err
    (tmp_path / "elsewhere").mkdir()
    (repo.path / "memory-bank").symlink_to(tmp_path / "elsewhere")
    assert "leads out of the project" in repo.attempt("bank", "init").err
    assert not list((tmp_path / "elsewhere").iterdir()) and not (repo.path / "CLAUDE.md").exists()


def test_a_second_run_asks_what_is_still_open_and_imports_only_new_files(repo):
    repo.run("bank", "init", "--layout", "three")
    rules = text_of(repo, "CLAUDE.md").replace("## Stack\n", "## Stack\nGo\n")
    repo.write("CLAUDE.md", rules.replace("@LESSONS.md\n", ""))
    asked = repo.run("bank", "init")
    assert "What must it do?" in asked and "Which languages" not in asked

    repo.run("bank", "init", "--layout", "five")
    rules = text_of(repo, "CLAUDE.md")
    assert "@memory-bank/system-patterns.md\n<!-- /hindmark:bank" in rules
    assert "@LESSONS.md" not in rules


@pytest.mark.parametrize(
    ("names", "command"),
    [
        (["pyproject.toml"], ""),
        (["pyproject.toml", "uv.lock", "tests/conftest.py"], "uv run python -m pytest"),
        (["mix.exs"], "mix test"),
    ],
)
def test_the_test_command_is_given_only_where_the_repository_shows_one(repo, names, command):
    repo.commit("Code", dict.fromkeys(names, ""))
    assert ("How are the tests run?" in repo.run("bank", "init")) == (not command)
    assert (f"- Test: `{command}`" in text_of(repo, "memory-bank/tech-context.md")) == bool(command)


def test_a_machine_without_the_conventions_is_told_how_to_get_them(repo, home):
    repo.run("bank", "init")
    (home / ".config/hindmark/conventions.md").unlink()
    assert "run `hindmark bank init`" in repo.attempt("bank", "audit").out
    repo.run("bank", "init")
    repo.run("bank", "audit")
