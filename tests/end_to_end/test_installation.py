"""Installed as a user would install it, far from this checkout, it does the main job."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from tests.support.world import BIN, OUTER_ENVIRONMENT, ROOT, Repo, faults

pytestmark = pytest.mark.slow

RELEASE = "331f960"
UV = str(BIN / "uv")


def run(*command, cwd=None, env=None, stdin=""):
    done = subprocess.run(command, cwd=cwd, env=env, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def packaging(home):
    """The test's own home, with the machine's way of reaching packages and its cache of them."""
    prefixes = ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_NATIVE", "UV_SYSTEM_CERTS", "PIP_", "SSL_")
    outer = {
        name: value
        for name, value in OUTER_ENVIRONMENT.items()
        if name.startswith(prefixes) or name.upper().endswith(("_PROXY", "_CA_BUNDLE"))
    }
    cache = run(UV, "cache", "dir", env=OUTER_ENVIRONMENT).strip()
    return os.environ | outer | {"UV_CACHE_DIR": cache, "PYTHON": os.path.realpath(sys.executable)}


@pytest.fixture
def source(tmp_path):
    """What a clone of the working tree would hold."""
    copy = Repo.create(tmp_path / "source", commit=False)
    for name in ("src", "scripts"):
        shutil.copytree(ROOT / name, copy.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "constraints.txt", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy.path)
    copy.commit("Release")
    return copy.path


def does_the_main_job(repo, home, folder, source):
    shutil.rmtree(source)
    settings = home / ".claude/settings.json"
    installed = json.loads(settings.read_text())["hooks"]
    environment = os.environ | {"PATH": os.path.dirname(shutil.which("git"))}
    del environment["HINDMARK_BACKGROUND"]

    def hook(session, event, **fields):
        command = installed[event][0]["hooks"][0]["command"]
        assert command.startswith(str(folder))
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(repo.path)}
        return run("/bin/sh", "-c", command, env=environment, stdin=json.dumps(payload | fields))

    hook("friday", "UserPromptSubmit", prompt="Add VAT to the invoice totals")
    hook("friday", "Stop", last_assistant_message="Totals work.\n\nNext: round the VAT.")
    run(folder / "hindmark", "remember", "Use decimals", "--kind", "decision", cwd=repo.path)
    monday = hook("monday", "SessionStart", source="startup")
    repo.wait_for_catch_up()
    assert all(fact in monday for fact in ("Add VAT", "round the VAT", "Use decimals"))
    assert "stored a memory" in run(folder / "hindmark", "doctor", cwd=repo.path)
    assert "remember" in (home / ".claude/skills/hindmark/SKILL.md").read_text()
    run(folder / "hindmark", "uninstall", cwd=repo.path)
    assert (settings.exists(), faults()) == (False, [])


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_a_package_installed_outside_the_checkout_does_the_main_job(
    form, repo, home, tmp_path, source, packaging
):
    package, venv = f"git+{source.as_uri()}", tmp_path / "venv"
    if form == "wheel":
        run(UV, "build", "--out-dir", tmp_path / "dist", cwd=source, env=packaging)
        (package,) = (tmp_path / "dist").glob("*.whl")
    run(UV, "venv", "--python", packaging["PYTHON"], venv, env=packaging)
    pins = ("--constraint", source / "constraints.txt")
    run(UV, "pip", "install", "--python", venv, *pins, package, env=packaging)
    run(venv / "bin/hindmark", "setup", cwd=repo.path)
    does_the_main_job(repo, home, venv / "bin", source)


def test_the_install_script_installs_for_good_and_sets_up(repo, home, source, packaging):
    assert "Added hooks" in run(source / "scripts/install", "--yes", cwd=repo.path, env=packaging)
    does_the_main_job(repo, home, home / ".local/bin", source)
    run(ROOT / "scripts/uninstall", "--dry-run", cwd=repo.path, env=packaging)
    assert (home / ".local/bin/hindmark").exists()
    run(ROOT / "scripts/uninstall", cwd=repo.path, env=packaging)
    assert list((home / ".local/bin").glob("hindmark*")) == []


def test_a_named_python_that_will_not_do_is_not_passed_over_in_silence(home):
    named = os.environ | {"PYTHON": str(home / "no python")}
    done = subprocess.run([ROOT / "scripts/install"], env=named, capture_output=True, text=True)
    assert done.returncode == 1 and f"(tried: {named['PYTHON']})" in done.stderr


def test_the_powershell_script_installs_too(pwsh, repo, home, source, packaging):
    script = ("pwsh", "-NoProfile", "-File", source / "scripts/install.ps1", "--yes")
    assert "Added hooks" in run(*script, cwd=repo.path, env=packaging)
    does_the_main_job(repo, home, home / ".local/bin", source)


def test_one_command_upgrades_the_release_while_its_server_runs(
    repo, home, tmp_path, source, packaging
):
    packed = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if packed.returncode:
        pytest.skip("this clone lacks the release's commit")
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as release:
        release.extractall(tmp_path / "release", filter="tar")
    clients = ("--client", "claude", "--client", "codex", "--client", "gemini")
    run(tmp_path / "release/scripts/install", "--yes", *clients, cwd=repo.path, env=packaging)
    hindmark, approved = home / ".local/bin/hindmark", (home / ".codex/hooks.json").read_text()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([hindmark, "mcp"], cwd=repo.path, text=True, **pipes) as server:

        def ask(method, **parameters):
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
            print(json.dumps(message), file=server.stdin, flush=True)
            return server.stdout.readline()

        named = {"name": "test", "version": "1"}
        ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=named)
        noted = {"text": "Prices are in cents", "pin": True}
        assert "Remembered" in ask("tools/call", name="remember", arguments=noted)

        said = run(source / "scripts/install", "--upgrade", cwd=source, env=packaging)
        assert "Updated hooks and tool permissions in ~/.claude/settings.json" in said
        assert (home / ".codex/hooks.json").read_text() == approved  # a change needs approving
        assert not (home / ".cursor").exists()
        hook = json.loads((home / ".claude/settings.json").read_text())["hooks"]["SessionStart"]
        payload = {"hook_event_name": "SessionStart", "session_id": "next", "cwd": str(repo.path)}
        told = run("sh", "-c", hook[0]["hooks"][0]["command"], stdin=json.dumps(payload))
        assert "Prices are in cents" in told and server.poll() is None
        (home / ".codex/hooks.json").unlink()  # nobody has approved them, which `doctor` would say
        does_the_main_job(repo, home, home / ".local/bin", source)
