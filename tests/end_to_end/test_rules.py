"""Rules in the real clients."""

import pytest

from tests.support.claude import call, say
from tests.support.learning import PNPM, QUOTE, learned
from tests.support.model import Model
from tests.support.other_clients import Codex, Gemini

pytestmark = pytest.mark.slow

DENIED = "Hindmark denied this call"


def write(repo, name, content):
    return call("Write", file_path=str(repo.path / name), content=content)


def test_each_kind_of_check_holds_in_claude_code_and_for_a_subagent(claude, repo):
    for rule in (
        ("No touching", "--command", "touch *"),
        ("Generated code is not edited", "--edit", "gen/**"),
        ("Do not silence the linter", "--adding", "//nolint", "--in", "*.go"),
        ("Check before each commit", "--require", "git diff --check", "--before", "git commit*"),
        ("Prefer rg", "--command", "grep *", "--action", "warn"),
    ):
        repo.run("rule", "add", *rule)
    delegate = call(
        "Agent", description="Go", prompt="Touch the file", subagent_type="general-purpose"
    )
    turns = [
        write(repo, "gen/a.go", "a"),
        write(repo, "a.go", "a //nolint"),
        write(repo, "b.go", "b"),
    ]
    turns += [call("Bash", command="git add b.go && git commit -m early"), delegate]
    turns += [call("Bash", command=line) for line in ("git diff --check", "grep -c b b.go")]
    turns += [call("Bash", command="git add b.go && git commit -m checked"), say("Done.")]
    theirs = [call("Bash", command="touch made"), say("Denied.")]

    run = claude.run(repo, "Write the module", turns, subagents={"Touch the file": theirs})

    assert run.context(-1).count(DENIED) == 3 and DENIED in run.context(-1, "Touch the file")
    assert "with a warning" in run.context(-1)
    assert sorted(path.name for path in repo.path.iterdir()) == [".git", "README.md", "b.go"]
    assert repo.git("log", "--format=%s").split() == ["checked", "Start"]


def test_a_correction_becomes_a_proposal_and_with_a_yes_a_denial(claude, repo):
    Model(repo).replies(PNPM | {"rule": {"command": "npm install*"}})
    claude.run(repo, "Add a date picker to the checkout form", [say("I will run npm install.")])
    claude.run(repo, f"No, {QUOTE}.", [say("Used pnpm.")], "--continue")
    repo.wait_for_catch_up(), learned(repo)
    (proposal,) = repo.json("review")["items"]
    repo.run("rule", "on", proposal["id"])

    turns = [
        call("Bash", command="touch tried; npm install --offline zod"),
        say("With pnpm, then."),
    ]
    assert DENIED in claude.run(repo, "Add zod", turns).context(-1)
    assert not (repo.path / "tried").exists()


def test_codex_is_denied(repo, monkeypatch):
    codex = Codex(monkeypatch)
    repo.run("setup", "--client", "codex"), codex.approve_hooks(repo)
    repo.run("rule", "add", "Do not silence the linter", "--adding", "//nolint")
    patch = call(
        "apply_patch", patch="*** Begin Patch\n*** Add File: a.go\n+a //nolint\n*** End Patch"
    )
    assert DENIED in codex.run(repo, "Write it", [patch, say("Done.")]).context(-1)
    assert not (repo.path / "a.go").exists()


def test_gemini_is_denied(repo, monkeypatch):
    gemini = Gemini(monkeypatch)
    (
        repo.run("setup", "--client", "gemini"),
        repo.run("rule", "add", "No touching", "--command", "touch *"),
    )
    turns = [call("run_shell_command", command="touch made"), say("Done.")]
    assert DENIED in gemini.run(repo, "Make it", turns).context(-1)
    assert not (repo.path / "made").exists()
