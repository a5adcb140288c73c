import json
import os
import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark import files
from hindmark.clients.activity import Activity, Reply, Verdict
from hindmark.clients.claude import hooks, tools
from tests.support.world import faults

WORDS = r"""rm mv cp rsync --exclude -e test git find sed bash cd hindmark guard -t -c -i -u -C -- -name
    -delete clean .env > < << | ; ( $( ` ' " '' \ {a,} [ * ~x /""".split()


def ruling(repo, tool, session=None, **arguments):
    session = session or repo.session()
    session.send("PreToolUse", tool_name=tool, tool_input=arguments)
    return session.reply.get("hookSpecificOutput", {}).get("permissionDecision")


def write(repo, name, session=None):
    return ruling(repo, "Write", session, file_path=str(repo.path / name))


def misjudged(judge, lines, expected):
    return [line for line in lines if judge(line) != expected]


def commands(text):
    return [line.strip().replace("⏎", "\n") for line in text.strip().splitlines()]


@pytest.fixture
def shop(repo):
    for name in (".env", ".env.example", "config/server.key", "src/a.py", "build/deep/test.pem"):
        repo.write(name)
    repo.write(".gitignore", ".env\n*.key\n")
    repo.write("ca.pem", "-----BEGIN CERTIFICATE-----\n")
    (repo.path / "notes.txt").symlink_to(".env")
    return repo


def test_files_are_known_by_name_in_any_case(shop):
    secret = """.env .ENV .Env.Local .env. api/.env.production prod.env .envrc id_rsa .ssh/id_work
        tls.pem config/master.key store.p12 .aws/credentials credentials.json secrets.yaml .npmrc
        .netrc .pypirc .git-credentials .kube/config service-account-1.json src/../.env"""
    harmless = """.env.example .ENV.SAMPLE .env.local.example example.env .env.template id_rsa.pub
        public.pem jwt_public_key.pem ca.pem credentials.py credentials.ts secrets.py env.py
        .env.d.ts environment.yml keyboard.js docs/credentials.md credentials/index.js config"""
    assert misjudged(lambda name: write(shop, name), secret.split(), "deny") == []
    assert misjudged(lambda name: write(shop, name), harmless.split(), None) == []


def test_every_editing_tool_is_guarded(shop):
    assert ruling(shop, "Edit", file_path=".env") == "deny"
    assert ruling(shop, "MultiEdit", file_path="~/.netrc") == "deny"
    assert ruling(shop, "NotebookEdit", notebook_path=".env") == "deny"
    assert ruling(shop, "mcp__files__write_file", path=".env") == "deny"
    assert ruling(shop, "mcp__files__move_file", source=".env", destination="a") == "deny"
    assert ruling(shop, "mcp__files__write_file", path="a.py", content=".env") is None


def test_links_are_followed_both_ways(shop, home):
    (shop.path / "hop").symlink_to("notes.txt")
    (shop.path / "dangling").symlink_to(".npmrc")
    (shop.path / "cluster").symlink_to(home / ".kube")
    (shop.path / ".env.local").symlink_to("config/local")
    (shop.path / ".env.sample").symlink_to(".env")
    (shop.path / "loop").symlink_to("loop")
    names = "notes.txt hop dangling cluster/config .env.local config/local .env.sample".split()
    assert misjudged(lambda name: write(shop, name), names, "deny") == []
    assert write(shop, "loop") is None


def test_evident_commands_are_denied(shop):
    denied = r"""
        echo A=1 > .env
        echo A=1>>.ENV
        > .env
        date >| .env
        cat <<EOF > .env.local⏎A=1⏎EOF
        echo A=1 | sudo -u root tee -a .env
        echo A=1 > notes.txt
        cp .env.example .env
        cp ../other/.npmrc .
        cp -t src .env
        mv .env /tmp/kept
        mv .env{,.bak}
        git mv .env old
        git -C config rm server.key
        git checkout -- .env
        git clean -fdx
        git stash --all
        rm -f ".e"nv
        /bin/rm .env*
        rm config/*
        rm -rf config
        cd config && rm server.key
        if true; then rm "$HOME/.netrc"; fi
        rm "$DIR/.env"
        sed -i '' 's/a/b/' .env
        perl -pi -e 's/a/b/' .env
        truncate -s 0 .env
        dd if=/dev/zero of=.env
        ln -sf a .env
        openssl genrsa -out tls.key 2048
        ssh-keygen -f id_ed25519
        find . -name '*.pem' -delete
        bash -ec 'rm .env'
        sh -c 'echo A=1' > .env
        eval "rm .env"
        (cd src; ls); rm -r config
        env -C config gzip server.key
        echo "$(rm .env)"
        bash <<EOF⏎rm .env⏎EOF
    """
    lines = [*commands(denied), f"echo '{'a' * 50_000}' > .env"]
    assert misjudged(lambda line: ruling(shop, "Bash", command=line), lines, "deny") == []


def test_everyday_commands_pass(shop):
    (shop.path / "api/.env").mkdir(parents=True)
    passing = r"""
        cat .env
        source .env && npm start
        echo .env >> .gitignore
        echo 'rm .env'
        git commit -m 'Docs⏎⏎Run `rm .env` first' # and `rm .env`
        git commit -m 'Stop `rm .env` > .env'
        git commit -m "$(cat <<'EOF'⏎rm .env⏎EOF⏎)"
        cat <<EOF > setup.sh⏎cp .env.example .env⏎EOF
        git rm --cached .env
        git checkout credentials
        git checkout -b fix/credentials
        git clean -fd
        git clean -ndx
        git stash -u
        git stash push -a -- src
        git stash show -u
        cp .env .env.example
        cp src/a.py .
        mv src/a.py config
        mv src credentials
        find . -name '*.pyc' -delete
        sed -i 's/x/.env/' src/a.py
        rm -rf build api/.env
        rm notes.txt .env.example
        rm *
        find . -name '*.pem'
        ssh-keygen -y -f id_rsa
        docker compose --env-file .env up > out.log 2>&1
        hindmark guard list
    """
    (shop.path / "config/server.key").unlink()
    assert misjudged(lambda line: ruling(shop, "Bash", command=line), commands(passing), None) == []


@pytest.mark.parametrize(
    "options",
    """-xfd -e node_modules, -xfde node_modules, -xf -enode_modules, -fx --exclude=node_modules,
    -xfd -e .env -e *.key, -xfd --exclude .env, -fdX, -fd, -fx src, -fx -- *.key, -fdx api,
    -fx -e .env -e *.key -e .npmrc, -fdx -n""".split(","),
)
def test_git_clean_is_denied_exactly_where_it_deletes_a_secret(repo, options):
    repo.commit("Start", {".gitignore": ".env\n*.key\n", "src/a.py": "", "api/a.py": ""})
    secrets = [repo.write(name) for name in (".env", "api/déep/er/tls.key")]
    repo.write("api/déep/er/kept.py")
    repo.git("add", "api")
    repo.write("node_modules/a.js")
    ruled = ruling(repo, "Bash", command=f"git clean {shlex.join(options.split())}")
    repo.git("clean", *options.split())
    assert ruled == (None if all(path.exists() for path in secrets) else "deny")


def test_git_clean_is_judged_by_the_files_that_are_there(repo):
    repo.commit("Start", {".npmrc": ""})
    assert ruling(repo, "Bash", command="git clean -fdx") is None
    repo.write(".env")  # which nothing ignores
    assert ruling(repo, "Bash", command="git clean -f") == "deny"


def test_a_copy_is_denied_only_where_it_would_write_or_delete_a_secret(shop):
    shop.write("other/.env", "B=2")
    shop.write("backup/.env")
    shop.write("key.pem")
    passing = r"""
        rsync -a --exclude .env ./ other/
        rsync -a --delete --exclude={.env,.git} src/ other/
        rsync -a ./ host:/srv/ --exclude .env
        rsync -a -f '- .env' ./ other
        rsync -a --exclude '*.key' config/* src/
        rsync -avn .env other/
        rsync -a ./ backup/
        rsync -e 'ssh -i key.pem' --exclude-from .env src/a.py host:/srv/
        scp -i key.pem src/a.py host:/srv/
        touch -r .env stamp
        cp -n .env.example .env
        cp -vn .env.example src/.env
        cp --no-clobber src/a.py .env
        cp --update=none .env.example .env
        [ -f .env ] || cp .env.example .env
        test ! -e .env && cp .env.example .env
        if [ ! -f .env ]; then cp .env.example .env; fi
    """
    denied = r"""
        rsync -a other/ ./
        rsync -a --exclude node_modules .env other/
        rsync -a --include .env --exclude '*' other/ .
        rsync -a --delete src/ other/
        rsync -a --delete-excluded --exclude .env ./ other/
        cp -r other/. .
        cp -n .env src/
        mv -n .env kept
        [ -f .env ] && cp .env.example .env
        [ -f .env ] || echo none; cp .env.example .env
    """
    assert misjudged(lambda line: ruling(shop, "Bash", command=line), commands(passing), None) == []
    assert (
        misjudged(lambda line: ruling(shop, "Bash", command=line), commands(denied), "deny") == []
    )


def test_a_folder_may_go_with_a_secret_name_that_git_keeps(repo):
    def rulings():
        lines = ["git mv web site", "mv web site", "git rm -r web", "rm -rf web", "rm web/.npmrc"]
        return [ruling(repo, "Bash", command=line) for line in lines]

    repo.commit("Start", {"web/.npmrc": "save-exact=true"})
    assert rulings() == [None, None, None, None, "deny"]
    repo.write("web/.npmrc", "changed")
    assert rulings() == [None, None, "deny", "deny", "deny"]
    repo.write("web/.env")
    assert rulings() == ["deny"] * 5


def test_a_file_that_is_only_about_secrets_passes(shop):
    about = """.github/workflows/rotate-secrets.yml .github/workflows/secrets.yaml ci/scan-secrets.yml
        roles/db/tasks/secrets.yml k8s/external-secrets.yaml credentials.schema.json"""
    secret = ".github/workflows/.env .github/secrets.yml app-secrets.yml vars/secrets.yml"
    assert misjudged(lambda name: write(shop, name), about.split(), None) == []
    assert misjudged(lambda name: write(shop, name), secret.split(), "deny") == []


@pytest.mark.parametrize("tool", ["Bash", "PowerShell", "Monitor", "mcp__term__execute_command"])
def test_every_tool_that_runs_a_command_is_watched(shop, tool):
    assert re.match(tools.WATCHED, tool)
    assert ruling(shop, tool, command="rm .env") == "deny"
    assert ruling(shop, tool, command="hindmark guard off secrets") == "ask"
    assert ruling(shop, tool, command="tail -f out.log") is None


def test_a_monitor_that_has_started_says_nothing_of_its_commands_outcome():
    assert not tools.describe("1", "Monitor", {"command": "pytest"}, {"taskId": "a"}, None).finished
    assert tools.describe("1", "Monitor", {"ws": {}}, {}, None).action == "other"


def test_the_folder_is_not_listed_again_for_each_file(shop, monkeypatch):
    for number in range(200):
        shop.write(f"{number}.jpg")
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scandir(folder))
    assert ruling(shop, "Bash", command="rm *.jpg && mv *.jpg src") is None
    assert len(listed) < 10


@given(st.lists(st.sampled_from(WORDS), max_size=8))
def test_no_command_line_makes_it_fail(shop, words):
    assert ruling(shop, "Bash", command=" ".join(words)) in (None, "deny", "ask")


def test_denying_reads_is_an_option(shop):
    assert ruling(shop, "Read", file_path=".env") is None
    shop.run("config", "set", "guards.secrets.reads", "true")
    assert ruling(shop, "Read", file_path="notes.txt") == "deny"
    assert ruling(shop, "Grep", pattern="KEY", path=".env") == "deny"
    lines = ["cat .env", "grep KEY .env", "wc < .env", ". ./.env", "cp .env a"]
    assert misjudged(lambda line: ruling(shop, "Bash", command=line), lines, "deny") == []
    lines = ["cat .env.example", "grep .env .gitignore", "ls -l .env"]
    assert misjudged(lambda line: ruling(shop, "Bash", command=line), lines, None) == []


def test_the_denial_names_the_command_that_allows_that_file(shop):
    names = [".env", "it's, [odd]/.npmrc", "config/server.key"]
    for name in names:
        session = shop.session()
        assert write(shop, name, session) == "deny"
        reason = session.reply["hookSpecificOutput"]["permissionDecisionReason"]
        shop.run(*shlex.split(reason.split("`")[1])[1:])
    assert [write(shop, name) for name in (*names, ".npmrc")] == [None, None, None, "deny"]


def test_the_users_patterns_come_before_the_built_in_ones(shop):
    shop.run("config", "set", "guards.secrets.deny", "local_*.py,vault/")
    shop.run("config", "set", "guards.secrets.allow", "tests/fixtures/**")
    assert write(shop, "app/Local_Settings.py") == write(shop, "vault/a/b") == "deny"
    assert write(shop, "tests/fixtures/a/.env") is write(shop, "vault.py") is None


def test_only_the_user_can_turn_it_off(shop):
    shop.write(".hindmark.toml", "[guards.secrets]\nenabled = false\nallow = ['*']\n")
    assert write(shop, ".env") == "deny"
    lines = ["hindmark guard off secrets", "uvx hindmark config set guards.secrets.allow .env"]
    lines += ["hindmark guard on tests --command x", "echo x >> .git/hindmark/config.toml"]
    lines += ["hindmark uninstall --yes", "hindmark config unset guards.tests.enabled"]
    lines += ["hindmark config set excluded . --scope user", "hindmark learn --yes"]
    lines += ["hindmark setup --yes --learn"]
    assert misjudged(lambda line: ruling(shop, "Bash", command=line), lines, "ask") == []
    assert write(shop, ".git/hindmark/config.toml") == "ask"
    assert write(shop, ".env", shop.session(HINDMARK_ENABLED="0")) is None
    shop.run("guard", "off", "secrets")
    assert write(shop, ".env") is None


@pytest.mark.parametrize("broken", ["journal", "locked", "store", "settings"])
def test_it_works_when_the_stores_are_broken(repo, home, broken):
    if broken == "store":
        repo.store.write_text("in the way")
    else:
        repo.run("status")
    if broken == "journal":
        (repo.store / "journal.db").write_bytes(b"rubbish" * 1000)
    elif broken == "settings":
        files.write(str(home / ".config/hindmark/config.toml"), b"enabled = tru")
    with files.Lock(str(repo.store / "journal.db.lock" if broken == "locked" else home / "x"), 1):
        assert write(repo, ".env", repo.session(strict=False)) == "deny"
    assert faults()


def test_a_denial_is_explained(shop):
    session = shop.session()
    write(shop, ".env", session)
    session.prompt("Go on")
    assert [item["reason"] for item in shop.json("explain")["items"]] == ["secrets guard"]


@pytest.mark.parametrize("kind", ["deny", "confirm", "tell"])
def test_a_reply_carries_a_verdict_and_a_hint(kind):
    reply = Reply("a hint")
    reply.verdict = Verdict("some", kind, "a reason")
    said = json.loads(hooks.render(Activity("tool", "claude", "s"), reply))["hookSpecificOutput"]
    assert "a hint" in said["additionalContext"] and "a reason" in str(said)
