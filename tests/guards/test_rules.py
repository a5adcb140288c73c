"""Rules, through the hook."""

import json

import pytest

from tests.support.learning import LESSON, PNPM, corrected, learned
from tests.support.model import Model
from tests.support.other_transcripts import Chat, Rollout
from tests.support.team import Team, holders
from tests.support.transcript import Transcript
from tests.support.world import Repo, faults

NPM = ("--command", "npm install*")
LINT = ("--require", "mise run lint", "--before", "git commit*")
NOLINT = ("--adding", "//nolint", "--in", "*.go")
AGENT = "CLAUDE_CODE_SESSION_ID"


def add(repo, *options, text="Use pnpm, never npm"):
    return repo.json("rule", "add", text, *options)["id"]


def ruling(session, tool="Bash", **arguments):
    session.send("PreToolUse", tool_name=tool, tool_input=arguments)
    return session.reply.get("hookSpecificOutput", {}).get("permissionDecision", "")


def is_denied(repo, command):
    return ruling(repo.session(), command=command) == "deny"


def states(repo):
    return [item["rule"]["state"] for item in repo.json("rule", "list")["items"]]


def test_a_denial_gives_the_rule_its_reason_and_the_ways_out_and_is_logged(repo):
    name, session = add(repo, *NPM, "--why", "npm rewrites the lockfile")[:8], repo.session()
    session.start()
    assert ruling(session, command="npm install zod") == "deny"

    reason = session.reply["hookSpecificOutput"]["permissionDecisionReason"]
    assert "Use pnpm, never npm, because npm rewrites the lockfile" in reason
    assert f"hindmark rule allow {name}" in reason and f"hindmark rule off {name}" in reason
    assert repo.json("explain", session.id)["items"][-1]["reason"] == f"rule {name}: deny"
    assert "fired 1 time" in repo.run("rule", "list")


def test_a_command_is_compared_as_the_shell_would_run_it(repo):
    add(repo, *NPM), add(repo, "--command", "git push*--force*", text="No force")
    for glob in ("yarn *", "doas *", "HUSKY=0 *", "git commit* -n*", "*rm -rf*", 'git tag*"WIP*'):
        add(repo, "--command", glob, text=f"No {glob}")
    running = [
        *("npm install", "cd web && npm  install -D 'zod'", "sudo CI=1 /usr/bin/npm install"),
        *("bash -c 'npm install'", "x=$(npm install)", "true; (npm install) | tee log", "yarn"),
        *("if true; then npm install; fi", "npm \\\n install", "git -C web push origin --force"),
        *("bash <<EOF\nnpm install\nEOF", "echo 'npm install' | sh", "cat <(npm install)"),
        *("timeout -s KILL 1.5h npm install", "ls | xargs -I % npm install %", "npm in\\\nstall"),
        *("find . -execdir npm install \\;", "cat <<A\n$(npm install)\nA", "echo '<<A'\nyarn"),
        *("echo \"it's $(cd $(pwd) && yarn) that's\"", "case a in a|b) yarn;; esac"),
        *("doas ls", "HUSKY=0 git commit", "git commit -m 'Fix' -n", "git tag -m 'WIP: a b'"),
    ]
    mentioning = [
        *("pnpm install", "echo npm install", "git commit -m 'npm install is banned'", "npm test"),
        *(
            "grep 'npm install' README.md",
            "cat > a.md <<'EOF'\nnpm install\nEOF",
            "ls # npm install",
        ),
        *("command -v yarn", "which yarn", "yarnlike", "echo '$(npm install)'"),
        "git commit -m \"$(cat <<'EOF'\nStop using `npm install`\n\nnpm install is slow\nEOF\n)\"",
        *("hindmark rule add 'No npm' --command 'npm install*'", "ls # then `yarn`"),
        *("gh pr create --body 'Steps:\n\n1. `npm install`'", "cat <<A <<'B-C'\nA\nyarn\nB-C"),
        *("cat > a.sh <<A\nyarn\nA\nbash --version", "tools=(yarn npm)", "yarn --help"),
        *("case $a in\nyarn) ls;;\nesac", "git commit -m 'Ban -n'", "grep -r 'rm -rf' ."),
    ]
    assert [line for line in running if not is_denied(repo, line)] == []
    assert [line for line in mentioning if is_denied(repo, line)] == []


def test_an_edit_is_seen_in_tools_shell_writes_links_and_worktrees(repo):
    repo.commit("Generate", {"gen/api/a.py": "A = 1\n", "src/gen.py": ""})
    add(repo, "--edit", "gen/**"), add(repo, "--edit", "*.lock", text="No locks")
    add(repo, "--edit", "web/out/*.{ts,tsx}", text="No output")
    (repo.path / "link.py").symlink_to("gen/api/a.py")
    beside, session = repo.worktree("side").path, repo.session()
    for path in ("gen/api/a.py", "src/../gen/b.py", "link.py", "web/uv.lock", beside / "gen/a.py"):
        assert ruling(session, "Write", file_path=str(repo.path / path), content="") == "deny", path
    for path in ("src/gen.py", "src/gen/a.py", "general/a.py", "/tmp/gen/a.py"):
        assert ruling(session, "Edit", file_path=str(repo.path / path)) == "", path
    writing = (
        "echo > gen/a",
        "sed -i s/1/2/ gen/api/a.py",
        "cd gen && rm -r api",
        *("cp src/gen.py gen/", "cp -r src gen/", "(cd src; ls); touch gen/a", "rm -r web"),
        *("git apply <<A\n+++ b/gen/a\nA", "git -C src diff > gen/a", "touch web/out/a.tsx"),
    )
    assert [line for line in writing if not is_denied(repo, line)] == []
    elsewhere = (
        *("cat gen/api/a.py > a.py", "cp gen/api/a.py .", "(cd gen && ls) && touch a"),
        *("cd gen; cd -; touch a", "cd gen && ls > $TMPDIR/a", 'cd gen; cd "$TOP"; touch a'),
        *("git -C gen log > a", "cd gen; [[ a > b ]] || (( 1 > 2 ))", "cp -r src web"),
    )
    assert [line for line in elsewhere if is_denied(repo, line)] == []


def test_adding_looks_only_at_what_an_edit_adds(repo):
    add(repo, *NOLINT)
    old, session = str(repo.write("pkg/a.go", "x := 1 //nolint\n")), repo.session()

    def edit(before, after, path=old):
        return ruling(session, "Edit", file_path=path, old_string=before, new_string=after)

    assert [edit("y", "y //nolint"), edit("1 //nolint", "2 //nolint")] == ["deny", ""]
    assert [edit("1 //nolint", "1"), edit("y", "//nolint", "notes.md")] == ["", ""]
    assert ruling(session, "Write", file_path=old, content="x := 2 //nolint\n") == ""
    assert ruling(session, "Write", file_path=old, content="//nolint\n//nolint\n") == "deny"
    edits = [{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": "//nolint"}]
    assert ruling(session, "MultiEdit", file_path=old, edits=edits) == "deny"
    for line in (
        "echo '//nolint' >> pkg/a.go",
        "cat > b.go <<EOF\n//nolint\nEOF",
        *("echo //nolint | tee b.go", "{ echo //nolint; } > b.go", "sed -i 's|1|//nolint|' b.go"),
    ):
        assert is_denied(repo, line), line
    assert not is_denied(repo, "grep -rn //nolint pkg > found.go")
    assert not is_denied(repo, "cat > a.md <<A\n//nolint\nA\ncat > b.go <<B\nx\nB")


def test_a_required_command_must_have_passed_here_since_the_last_edit(repo):
    add(repo, *LINT)
    session = repo.session()

    def may_commit(line="git commit -m x"):
        return ruling(session, command=line) == ""

    session.edit("a.py")
    assert not may_commit() and may_commit("mise run lint && git add . && git commit -m x")
    for line in (
        *(
            "(mise run lint) && git add $(ls) && ls | git commit",
            "set -e; mise run lint; git commit",
        ),
        *("if mise run lint; then git commit; fi", "mise run lint || exit 1; git commit"),
        "set -o pipefail; mise run 'lint' | tail && { ls; git commit; }",
    ):
        assert may_commit(line), line
    for line in (
        *("! mise run lint && git commit", "if mise run lint; then ls; else git commit; fi"),
        *("mise run lint | tail && git commit", "true || mise run lint && git commit"),
        "mise run lint; git commit",
        "mise run lint || git commit",
        "git commit && mise run lint",
    ):
        assert not may_commit(line), line
    session.bash("mise run lint", status=1), session.bash("mise run lint || true")
    session.bash("mise run lint | tail"), session.bash("echo mise run lint")
    session.bash("mise run lint && sed -i s/a/b/ a.py"), session.bash("mise run lint &")
    session.tool("Bash", {"command": "mise run lint", "run_in_background": True}, {"stdout": ""})
    repo.worktree("side").session().bash("mise run lint")
    assert not may_commit()
    session.bash("cd . && mise run lint --fix 2>&1")
    repo.session().edit("theirs.py"), session.read("a.py")
    assert may_commit()
    session.bash("sed -i s/a/b/ a.py")
    assert not may_commit()


def test_the_strictest_action_wins_and_a_warning_lets_the_call_through(repo):
    session = repo.session()
    add(repo, "--command", "npm *", "--action", "warn", text="Prefer pnpm")
    assert ruling(session, command="npm install") == "" and "Prefer pnpm" in json.dumps(
        session.reply
    )
    add(repo, "--command", "npm i*", "--action", "ask", text="Ask first")
    assert ruling(session, command="npm install") == "ask"
    add(repo, *NPM)
    assert ruling(session, command="npm install") == "deny"


def test_the_other_clients_are_denied_and_warned(repo):
    add(repo, *NOLINT), add(repo, *NPM, "--action", "warn", text="Prefer pnpm")
    codex, gemini = Rollout(repo.path), Chat(repo.path)
    patch = "*** Begin Patch\n*** Update File: a.go\n@@\n x //nolint\n-y\n+y {}\n*** End Patch"
    for added, is_stopped in (("//nolint", True), ("z", False)):
        reply = codex.hook(
            "PreToolUse", tool_name="apply_patch", tool_input={"command": patch.format(added)}
        )
        assert ("deny" in json.dumps(reply)) == is_stopped
    written = {"file_path": "a.go", "content": "//nolint"}
    assert (
        gemini.hook("BeforeTool", tool_name="write_file", tool_input=written)["decision"] == "block"
    )
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "npm install"}}
    gemini.hook("BeforeTool", **call)
    assert "Prefer pnpm" in json.dumps(gemini.hook("AfterTool", **call))


def test_the_user_lets_one_call_through_or_turns_it_off(repo):
    name = add(repo, *NPM)
    repo.run("rule", "allow", name)
    assert [is_denied(repo, "npm install") for _ in range(2)] == [False, True]
    for command, is_on in (
        ("rule off", False),
        ("rule on", True),
        ("forget", False),
        ("restore", True),
    ):
        repo.run(*command.split(), name)
        assert is_denied(repo, "npm install") == is_on, command
    (repo.store / "journal.db").unlink(), repo.run("index")
    assert is_denied(repo, "npm install")
    repo.run("remember", "Only pnpm", "--replaces", name)
    assert is_denied(repo, "npm install") and states(repo) == ["on"]


def test_an_agent_that_keeps_trying_is_told_to_stop_and_the_user_is_asked(repo):
    add(repo, *NPM)
    session = repo.session()
    session.prompt("Install zod")
    assert [ruling(session, command="npm install") for _ in range(4)] == ["deny"] * 3 + ["ask"]
    assert "Stop trying" in json.dumps(session.reply)
    add(repo, "--require", './lint -m "a b"', "--before", "git push*", text="Lint")
    for _ in range(4):  # one that keeps the rule each time is not stuck
        session.edit("a.py")
        assert ruling(session, command="git push") == "deny"
        session.bash("./lint -m 'a b'")
        assert ruling(session, command="git push") == ""


def test_a_rule_has_its_memorys_scope(repo, tmp_path):
    repo.git("checkout", "-qb", "side")
    (
        add(repo, *NPM, "--scope", "branch"),
        add(repo, "--command", "yarn*", "--scope", "user", text="No"),
    )
    assert is_denied(repo, "npm install")
    repo.git("checkout", "-q", "main")
    other = Repo.create(tmp_path / "other")
    assert [is_denied(repo, "npm install"), is_denied(other, "yarn add")] == [False, True]


def test_an_existing_memorys_id_stands_for_the_text(repo):
    name = repo.remember("The npm client", "--kind", "rejection")
    assert add(repo, *NPM, text=name[:8]) == name and is_denied(repo, "npm install")
    assert "no memory has the id" in repo.attempt("rule", "add", "m-000000", *NPM).err
    again = repo.attempt("rule", "add", "The npm client", "--command", "yarn*")
    assert "replaced" not in again.err  # a lesson, and so another memory
    again = repo.attempt("rule", "add", "The npm client", "--command", "bun*")
    assert "replaced its check on running `yarn*`" in again.err


def test_what_an_agent_adds_or_changes_waits_for_a_person(repo, monkeypatch):
    with monkeypatch.context() as shell:
        shell.setenv(AGENT, "s")
        name = add(repo, *NPM)
        assert "only a person" in repo.attempt("rule", "on", name).err
    repo.run("confirm", name)
    assert states(repo) == ["proposed"] and not is_denied(repo, "npm install")
    repo.run("review", "--accept", name)
    with monkeypatch.context() as shell:
        shell.setenv(AGENT, "s")
        add(repo, "--command", "yarn*", text=name)
    assert states(repo) == ["changed"] and repo.json("review")["items"][0]["concerns"] == ["rule"]
    assert [is_denied(repo, "npm install"), is_denied(repo, "yarn")] == [True, False]
    repo.run("rule", "on", name)
    assert [is_denied(repo, "npm install"), is_denied(repo, "yarn")] == [False, True]


def test_an_agent_that_tries_to_lift_a_rule_meets_a_question(repo):
    name, other = add(repo, *NPM)[:8], repo.remember("Sell teapots")[:8]
    repo.run("guard", "off", "secrets")
    session = repo.session()
    for lifting in (
        *(f"hindmark rule off {name}", f"hindmark rule allow {name}", f"hindmark rule on {other}"),
        *(f"uv run hindmark forget {other} {name[2:]}", f"hindmark purge {name} --yes"),
        *(
            f"hindmark remember x --replaces={name}",
            "hindmark config set guards.rules.enabled false",
        ),
        *("rm .git/hindmark/rules.json", "rm -r .git/hindmark", 'hindmark forget "$ID"'),
        f"env -u {AGENT} hindmark rule add x --command y",
        *(f"uv run --project x --frozen hindmark rule off {name}", "hindmark setup --exclude ."),
    ):
        assert ruling(session, command=lifting) == "ask", lifting
    for harmless in ("hindmark rule list", f"hindmark rule try {name}", f"hindmark forget {other}"):
        assert ruling(session, command=harmless) == "", harmless
    assert ruling(session, "mcp__hindmark__update", id=name, action="forget") == "ask"
    assert ruling(session, "mcp__hindmark__remember", text="npm is fine", replaces=name) == "ask"
    assert ruling(session, "mcp__hindmark__update", id=other, action="forget") == ""


def test_a_teammates_rule_and_each_change_of_it_wait(tmp_path):
    team = Team(tmp_path)
    ann, bob = team.clone("ann"), team.clone("bob")
    name = add(ann, *NPM)
    ann.run("push", "--yes"), bob.run("pull")
    assert states(bob) == ["proposed"] and not is_denied(bob, "npm install")
    bob.run("rule", "on", name), add(ann, "--command", "git*", text=name)
    ann.run("push", "--yes"), bob.run("pull")
    assert [is_denied(bob, "npm install"), is_denied(bob, "git status")] == [True, False]


def test_an_import_turns_nothing_on_and_a_purge_leaves_no_pattern(repo, tmp_path, home):
    name, other = add(repo, "--command", "quokka*"), Repo.create(tmp_path / "other")
    repo.run("export", tmp_path / "a.jsonl"), other.run("import", tmp_path / "a.jsonl")
    assert states(other) == ["proposed"] and is_denied(repo, "quokka")
    repo.run("purge", name, "--yes")
    assert holders("quokka", repo.store) == []


def test_a_learned_proposal_is_reviewed_beside_what_it_would_have_stopped(repo, monkeypatch):
    corrected(repo).bash("npm install zod").bash("echo npm install").bash("npm install dayjs")
    Transcript(repo.path, days_ago=9).prompt("hi").bash("cd web && npm install")
    unfit = PNPM | {"text": "Nothing may run", "rule": {"command": "*"}}
    Model(repo).replies(PNPM | {"rule": {"command": "npm install*"}}, unfit)
    assert [one["rule"] and one["rule"]["state"] for one in learned(repo)] == ["proposed", None]
    assert "would have stopped 3 calls in 2 sessions" in repo.run("review")
    assert "1 proposed rule" in repo.run("status") and not is_denied(repo, "npm install")

    monkeypatch.setattr("hindmark.cli.output.can_ask", lambda yes: True)
    for typed, state in ((["o", "u", "q"], "proposed"), (["o", "q"], "on")):
        monkeypatch.setattr("hindmark.cli.output.ask", lambda _, keys=iter(typed): next(keys))  # noqa: B008
        repo.run("review")
        assert states(repo) == [state]
    assert is_denied(repo, "npm install") and LESSON in repo.run("rule", "list")


def test_a_trial_replays_edits_required_commands_and_commits(repo):
    past = Transcript(repo.path).prompt("Rework the API").edit("gen/a.py").bash("git commit -m one")
    past.bash("mise run lint").bash("git commit -m two").edit("b.py").bash("git commit -m three")
    repo.commit("One", {"a.go": "x //nolint\n", "a.md": "//nolint\n"})
    repo.commit("Two", {"a.go": "y //nolint\n"}), repo.run("index")

    def tried(*options):
        result = repo.json("rule", "try", add(repo, *options, text=f"Rule {options[0]}"))
        return [example["text"] for example in result["examples"]]

    assert tried("--edit", "gen") == ["gen/a.py"]
    assert tried(*LINT) == ["git commit -m three", "git commit -m one"]
    assert tried(*NOLINT) == ["a.go: x //nolint"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (("--command", " "), "is empty"),
        (("--adding", "x", "--in", ""), "is empty"),
        (("--command", "* *"), "matches everything"),
        (("--edit", "./**/*"), "matches everything"),
        (("--require", "make", "--before", "?*"), "matches everything"),
        (("--require", "make"), "needs --before"),
        (("--require", "git commit -v", "--before", "git commit*"), "before itself"),
        (("--command", "a", "--edit", "b"), "exactly one of"),
        ((), "exactly one of"),
        (("--require", "make a && make b", "--before", "git push"), "one simple command"),
        (("--command", "^npm i"), "regular expression"),
        (("--edit", "~/gen"), "no files of the project"),
        (("--edit", "a", "--in", "b"), "does not go with"),
        (("--adding", "DB_PASSWORD=k9jm(hG1"), "holds a secret"),
    ],
)
def test_an_unfit_check_is_refused_with_the_reason(repo, options, reason):
    done = repo.attempt("rule", "add", "A rule", *options)
    assert done.status == 1 and reason in done.err and repo.texts("--all") == []


@pytest.mark.parametrize("name", ["rules.json", "journal.db"])
def test_a_broken_store_blocks_nothing_but_secrets(repo, name):
    add(repo, *NPM)
    (repo.store / name).write_text("broken" * 1_000)
    session = repo.session(strict=False)
    assert [ruling(session, command=line) for line in ("npm install", "rm .env")] == ["", "deny"]
    assert faults() and name in repo.attempt("doctor").out
