import pytest

from hindmark import text
from hindmark.context import budget

MISSING = "Traceback (most recent call last):\n  File \"{}\", line {}\nModuleNotFoundError: No module named '{}'"


def reject(repo, words, why="it was too slow", *options):
    return repo.remember(words, "--kind", "rejection", "--why", why, *options)


@pytest.mark.parametrize(
    "touch",
    [
        lambda session: session.read("src/tax.py"),
        lambda session: session.edit("src/tax.py"),
        lambda session: session.bash("cd src && sed -n 1,5p tax.py"),
        lambda session: session.bash("echo '# x' >> src/tax.py"),
    ],
    ids=["read", "edit", "shell read", "shell edit"],
)
def test_a_files_memories_are_given_once_at_its_first_use(shop, touch):
    shop.remember("Round late", "--kind", "lesson", "--about", "src/tax.py::total")
    shop.remember("Only a note", "--about", "src/tax.py")
    session = shop.session()
    assert session.read("src/cart.py") == ""
    said = touch(session)
    assert "Lesson, on tax.py: Round late" in said and "Only a note" not in said
    assert touch(session) == ""
    assert "is on src/tax.py" in shop.run("explain", session.id)


def test_hints_name_the_thread_that_an_inherited_memory_came_from(shop):
    said = "Banker's rounding applies to quarterly VAT remittances"
    shop.remember(said, "--kind", "decision", "--about", "src/tax.py")
    for branch in ("main", "feat/a"):
        shop.git("checkout", "-qB", branch)
        shop.run("index")
        at_a_file = shop.session().read("src/tax.py")
        at_a_prompt = shop.session().prompt("What did we decide about VAT remittances?")
        for hint in (at_a_file, at_a_prompt):
            assert said in hint and (", on main)" in hint) == (branch != "main")


def test_a_file_gives_only_what_this_hearer_can_see_and_has_not_heard(shop):
    shop.worktree("side").remember("On the side", "--kind", "decision", "--about", "src/tax.py")
    shop.run("forget", shop.remember("Forgotten", "--kind", "lesson", "--about", "src/tax.py"))
    shop.remember("No floats here", "--kind", "lesson", "--about", "src")
    session = shop.session()
    assert "No floats here" in session.start()
    assert session.read("src/tax.py") == ""
    (line,) = session.read("src/tax.py", agent_id="a1").splitlines()[1:-1]
    assert "No floats here" in line


def test_a_file_with_many_memories_keeps_to_the_budget_and_counts_the_rest(shop):
    for number in range(6):
        shop.remember(
            f"Lesson {number} " + "word " * 60, "--kind", "lesson", "--about", "src/tax.py"
        )
    reject(shop, "Floats " * 90, "they drift " * 90, "--about", "src/tax.py")
    session = shop.session()
    said = session.read("src/tax.py")
    assert text.units(said) <= budget.TOOL_CALL and "more:" in said
    assert said.splitlines()[1].startswith("Rejected, on tax.py: Floats")
    assert session.read("src/tax.py") == ""


def test_a_dead_end_says_what_when_and_why_once_even_after_the_briefing(repo):
    memory = reject(repo, "Redis for session storage", "one more service to run")
    session = repo.session()
    assert "Redis" in session.start()
    assert session.prompt("Logins get lost. What if we kept sessions in Redis?").splitlines()[
        1:-1
    ] == [
        "Dead end? This prompt may propose what was rejected: Redis for session storage,"
        f" because one more service to run ({memory[:8]}, just now)"
    ]
    assert "decision" not in session.reply
    assert session.prompt("Do put the sessions in Redis") == ""


@pytest.fixture
def rejections(repo):
    reject(repo, "biscuit tokens", "the client library is unmaintained")
    reject(repo, "Redis for session storage")
    reject(repo, "React Query for data fetching")
    reject(repo, "Parsing HTML with regular expressions")
    reject(repo, "Installing with `npm ci --force`")
    reject(repo, "Committing with --no-verify", "it hid failures", "--scope", "user")
    return repo


def test_prompts_that_propose_a_rejection_raise_it_and_others_do_not(rejections):
    raising = {
        "Let's try biscuit": "biscuit tokens",
        "Pull the links out of the HTML with a regex": "Parsing HTML",
        "Why not keep the sessions in redis?": "Redis",
        "Fix the lost logins by moving sessions to Redis": "Redis",
    }
    for prompt, rejected in raising.items():
        assert f"was rejected: {rejected}" in rejections.session().prompt(prompt), prompt
    for prompt in (
        "The refresh tokens expire too early",
        "Use Redis for rate limiting",
        "Don't put sessions in Redis",
        "Move the sessions from Redis to Postgres",
        "Remove the Redis session storage code",
        "Look at this:\n```\nuse Redis for session storage\n```",
    ):
        assert rejections.session().prompt(prompt) == "", prompt
    asked = rejections.session().prompt("Remind me, why did we drop Redis for session storage?")
    assert "Rejected: Redis" in asked and "Dead end" not in asked


@pytest.mark.parametrize(
    ("rejected", "proposal", "near_miss"),
    [
        ("The team decided not to adopt Kubernetes", "Deploy on k8s?", "Ask the team to deploy"),
        ("Global lock in Orders.reserve", "Add a global lock", "Add logging to Orders.reserve"),
        ("Do not switch from requests to httpx", "Migrate to httpx", "Log the requests"),
        (
            "Generating the schema from the models",
            "Generate the schema",
            "Generate a report from the schema",
        ),
        ("Replacing Express with Fastify", "Fastify is quick, move to it", "Fastify is quick"),
        ("Squash merging", "Squash on merge", "Merge main and resolve the conflicts"),
        ("Showing ads to free users", "Show free users ads", "Show a button to free users"),
        ("jQuery", "Pull in jquery for this", "Add a query for the invoices"),
        ("Git submodules for the protos", "Make protos a submodule", "Put the protos in git"),
        ("Committing the vendor directory", "Check in vendor/", "Commit and push"),
        ("Rewrite in Go (too few know it)", "Let's port it to Go", "Go and rewrite the README"),
    ],
)
def test_what_was_rejected_is_told_from_the_words_around_it(repo, rejected, proposal, near_miss):
    reject(repo, rejected)
    assert "Dead end" in repo.session().prompt(proposal)
    assert "Dead end" not in repo.session().prompt(near_miss)


def test_commands_that_propose_a_rejection_raise_it_and_others_do_not(rejections):
    raising = {
        "npm install biscuit-auth": "biscuit tokens",
        "cd web && pnpm add -D @biscuit-auth/biscuit-wasm@0.5": "biscuit tokens",
        "go get github.com/biscuit-auth/biscuit-go/v2": "biscuit tokens",
        "python -m pip install 'redis>=5'": "Redis",
        "yarn add @tanstack/react-query": "React Query",
        "npm ci --silent --force": "Installing with",
        "git commit --no-verify -m Done": "Committing with",
    }
    for command, rejected in raising.items():
        assert f"was rejected: {rejected}" in rejections.session().bash(command), command
    for command in (
        "npm uninstall biscuit-auth",
        "grep -r biscuit-auth .",
        "git commit -m 'Use biscuit tokens with --no-verify'",
        "npm install react-router tokens-lite",
        "npm install html-entities regex",
        "npm ci",
    ):
        assert rejections.session().bash(command) == "", command


def test_a_plan_or_a_task_list_raises_what_it_proposes_but_not_what_it_declines(rejections):
    plan = (
        "# Logins\n\n1. Sessions are stored in Redis.\n\n## Alternatives\n\n- Use biscuit tokens\n"
    )
    said = rejections.session().tool("ExitPlanMode", {"plan": plan})
    assert "This plan may propose what was rejected: Redis" in said and "biscuit" not in said
    todos = [{"content": "Issue biscuit tokens at login", "status": "pending"}]
    assert "biscuit tokens" in rejections.session().tool("TodoWrite", {"todos": todos})


def test_rejections_that_another_version_prepared_are_prepared_again(repo):
    reject(repo, "Redis for session storage")
    with repo.workspace() as workspace:
        workspace.journal.run("UPDATE dead_ends SET idea = '{}'")
        workspace.journal.put("dead ends prepared by", "1")
    assert "Dead end" in repo.session().prompt("Keep the sessions in Redis")


def test_a_forgotten_or_unconfirmed_rejection_is_no_dead_end(repo):
    repo.run("forget", reject(repo, "Redis for session storage"))
    earlier = repo.session()
    earlier.prompt("Add token auth")
    earlier.answer("Shall I install biscuit-auth?")
    earlier.prompt("No, keep to plain JWTs for the tokens")
    earlier.answer("Stopped.")
    repo.run("index")
    (suggestion,) = repo.json("list")["items"]
    assert repo.session().bash("npm install redis") == ""
    plan = {"plan": "Shall I install biscuit-auth? The offer stands: install biscuit-auth."}
    assert repo.session().tool("ExitPlanMode", plan) == ""
    repo.run("confirm", suggestion["id"])
    assert "biscuit-auth" in repo.session().tool("ExitPlanMode", plan)


@pytest.mark.parametrize(
    "odd", ["?", "the", "for", "`", "-- x", "İ ß: x", "我们用redis缓存", "a " * 4000], ids=len
)
def test_odd_text_breaks_nothing(repo, odd):
    repo.run("remember", "--kind", "rejection", "--", odd + " ")
    reject(repo, "Redis for sessions")
    session = repo.session()
    session.bash(f"pip install '' @ {odd}")
    assert "Redis" in session.prompt(f"Use Redis instead\n{odd} instead of")


@pytest.fixture
def recovered(repo):
    earlier = repo.session()
    earlier.prompt("Run the importer")
    earlier.bash("python load.py", MISSING.format("/a/load.py", 3, "yaml"), 1)
    earlier.bash("pip install yaml", "ERROR: No matching distribution found for yaml", 1)
    earlier.bash("cat requirements.txt")
    earlier.edit("requirements.txt")
    earlier.bash("pip install -r requirements.txt")
    earlier.bash("python load.py")
    earlier.bash("make docs", "sphinx-build: command not found\nmake: *** [docs] Error 127", 2)
    earlier.bash("pytest", "FAILED test_a.py::test_one - assert 1 == 2\n1 failed in 1s", 1)
    earlier.bash("pytest", "1 passed in 1s")
    repo.run("index")
    return earlier


def test_an_error_that_was_got_past_gets_its_history_once(repo, recovered):
    session, output = repo.session(), MISSING.format("/b/export.py", 71, "yaml")
    assert session.bash("python export.py", output, 1).splitlines()[1:-1] == [
        f"History, not a known fix: session {recovered.id[:8]} met this error just now; it edited"
        " requirements.txt and ran `pip install -r requirements.txt`, and then `python load.py` passed."
    ]
    assert session.bash("python export.py", output, 1) == ""
    assert recovered.bash("python load.py", output, 1) == ""


def test_another_error_or_one_that_was_never_got_past_has_no_history(repo, recovered):
    session = repo.session()
    assert session.bash("python load.py", MISSING.format("/a/load.py", 3, "toml"), 1) == ""
    assert session.bash("make docs", "sphinx-build: command not found", 2) == ""
    assert (
        session.bash("pytest", "FAILED test_b.py::test_two - assert 3 == 4\n1 failed in 1s", 1)
        == ""
    )


def test_a_purge_leaves_nothing_of_what_was_prepared_for_hints(shop, recovered, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", recovered.id)
    reject(shop, "Zanzibar for permissions", "slow", "--about", "src/tax.py")
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID")
    assert shop.session().bash("python a.py", MISSING.format("a.py", 1, "yaml"), 1)
    assert shop.session().prompt("Use Zanzibar")
    shop.run("purge", recovered.id, "--yes")
    stored = b"".join(path.read_bytes() for path in shop.store.glob("journal.db*"))
    assert b"requirements.txt" not in stored and b"zanzibar for" not in stored.lower()
    assert b'"zanzibar"' not in stored and b'"path":"src/tax.py"' not in stored


def test_each_kind_of_warning_has_its_switch(shop, recovered):
    reject(shop, "Redis for sessions", "slow", "--about", "src/tax.py")
    tries = {
        "hints.errors": lambda s: s.bash("python a.py", MISSING.format("a.py", 1, "yaml"), 1),
        "hints.files": lambda s: s.read("src/tax.py"),
        "hints.dead_ends": lambda s: s.bash("pip install redis"),
    }
    for setting, attempt in tries.items():
        assert attempt(shop.session())
        shop.run("config", "set", setting, "false")
        assert attempt(shop.session()) == ""
