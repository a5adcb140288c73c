"""Work belongs to the project in which it was done, whatever stands at its path later."""

import json
import os
import random
import shutil
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

import pytest

from hindmark.store import folder_stores
from hindmark.store.archive import Archive
from tests.support.other_transcripts import Rollout
from tests.support.team import holders
from tests.support.transcript import Transcript
from tests.support.world import Repo, faults

pytestmark = pytest.mark.slow

either_way = pytest.mark.parametrize("hooks", [True, False], ids=["with hooks", "without"])


def create(path, *settings):
    """A repository that shares no commit with another."""
    time.sleep(0.02)  # a file's time is only as fine as the system's tick
    repo = Repo.create(path, commit=False)
    repo.commit("Start", {"README.md": uuid.uuid4().hex})
    for key in settings:
        repo.run("config", "set", key, "true")
    return repo


def work(repo, marker, hooks=True, resumed=None):
    """One turn, now, as the client would leave it. Gives the transcript."""
    transcript = resumed or Transcript(repo.path)
    transcript.folder = str(repo.path)
    asked, answer = f"Rename the {marker} module throughout", f"Renamed {marker} everywhere."
    session = repo.session(id=transcript.session)
    if hooks:
        session.start("resume" if resumed else "startup")
        session.prompt(asked)
        session.answer(answer)

    def now():
        return {"timestamp": datetime.now(UTC).isoformat()}

    transcript.time = datetime.fromtimestamp(0, UTC)
    return transcript.prompt(asked, session.turn, **now()).say(answer, **now())


def move(repo, path):
    return Repo(repo.path.rename(path))


def shown(repo, *markers):
    """The markers that a project's briefing, search, sessions or export give."""
    said = repo.session().start() + repo.run("export")
    for marker in markers:
        for item in repo.json("search", marker)["items"]:
            said += json.dumps(item) + repo.run("show", item["id"])
    return {marker for marker in markers if marker in said}


def is_found(repo, marker, *options):
    return marker in json.dumps(repo.json("search", marker, *options)["items"])


def exclude(repo, *folders):
    repo.run("config", "set", "excluded", json.dumps(list(map(str, folders))))


@either_way
@pytest.mark.parametrize("was_read", [True, False])
def test_work_stays_with_a_project_that_moved_and_not_with_its_path(tmp_path, hooks, was_read):
    old = create(tmp_path / "app", "private")
    notes = work(old, "quokka", hooks).path.parent / "memory"
    Repo(notes).write("MEMORY.md", "- The quokka pays late")
    if was_read:
        old.run("index")
    old = move(old, tmp_path / "attic")
    new = create(tmp_path / "app")
    work(new, "wombat", hooks)
    remote = Repo.create(tmp_path / "remote.git", "--bare", commit=False)
    new.git("remote", "add", "origin", str(remote.path))
    new.run("index")
    new.run("push", "--with-trace", "--yes")

    assert shown(new, "quokka", "wombat") == {"wombat"}
    assert not is_found(new, "quokka", "--all-projects")
    pushed = remote.git("grep", "-h", "", "refs/hindmark/trace")
    assert "wombat" in pushed and holders("quokka", remote.path) == []
    assert is_found(old, "quokka") and shown(old, "wombat") == set()


@either_way
def test_a_new_project_inherits_nothing_from_one_that_was_deleted(tmp_path, hooks):
    old = create(tmp_path / "app")
    old.run("index"), old.remember("Prices are in cents")
    work(old, "quokka", hooks)
    shutil.rmtree(old.path)
    new = create(tmp_path / "app")
    new.run("index")
    assert shown(new, "quokka") == set()


@pytest.mark.parametrize("is_private", [False, True])
def test_a_fresh_clone_carries_on_unless_it_has_lost_the_privacy(tmp_path, is_private):
    old = create(tmp_path / "app", *["private"] * is_private)
    old.git("clone", "--quiet", "--bare", ".", "../remote.git")
    work(old, "quokka")
    old.run("index")
    shutil.rmtree(old.path)
    Repo(tmp_path).git("clone", "--quiet", "remote.git", "app")
    old.run("index")
    assert is_found(old, "quokka") != is_private
    old.run("config", "set", "private", "true"), old.run("index")
    assert is_found(old, "quokka")


def test_a_project_that_was_moved_in_unseen_is_given_no_doubtful_turn(tmp_path):
    other, old = create(tmp_path / "other"), create(tmp_path / "app", "private")
    work(old, "quokka", hooks=False)
    move(old, tmp_path / "attic")
    new = move(other, tmp_path / "app")
    new.run("index")
    assert shown(new, "quokka") == set()
    assert "1 session left unread" in new.attempt("doctor").out


@pytest.mark.parametrize("fate", ["moved", "deleted"])
@pytest.mark.parametrize("successor", ["folder", "repository"])
def test_a_folder_outside_git_is_not_its_path_either(tmp_path, fate, successor):
    old = Repo(tmp_path / "notes")
    old.path.mkdir()
    if not folder_stores.birthmark(str(old.path)):
        pytest.skip("this file system cannot tell a folder from an earlier one")
    work(old, "quokka"), old.remember("The quokka is shy"), old.run("index")
    old = move(old, tmp_path / "attic") if fate == "moved" else shutil.rmtree(old.path)
    new = create(tmp_path / "notes") if successor == "repository" else Repo(tmp_path / "notes")
    new.path.mkdir(exist_ok=True)
    new.run("index")

    assert shown(new, "quokka") == set()
    assert old is None or (old.texts() == ["The quokka is shy"] and is_found(old, "quokka"))


def test_a_folder_that_is_restored_with_the_users_data_keeps_its_memory(tmp_path, home):
    notes = Repo(tmp_path / "notes")
    notes.path.mkdir()
    notes.remember("The quokka is shy")
    for folder in (notes.path, home / ".local"):
        shutil.copytree(folder.rename(tmp_path / f"backup{folder.name}"), folder)
    assert notes.texts() == ["The quokka is shy"]


@either_way
@pytest.mark.parametrize("settings", [(), ("private",)])
def test_the_turns_of_a_resumed_session_are_each_their_own_projects(tmp_path, hooks, settings):
    first, second = create(tmp_path / "a"), create(tmp_path / "b", *settings)
    transcript = work(first, "quokka", hooks)
    first.run("index")
    work(second, "wombat", hooks, transcript)
    work(first, "numbat", hooks, transcript)
    summary = "The quokka, wombat and numbat modules were renamed."
    if hooks:
        first.session(id=transcript.session).send("PostCompact", compact_summary=summary)
    now, message = datetime.now(UTC).isoformat(), {"role": "user", "content": summary}
    transcript.record("user", isCompactSummary=True, message=message, timestamp=now)
    markers = "quokka", "wombat", "numbat"

    for options in ((), ("--rebuild",)):
        first.run("index", *options)
        assert shown(first, *markers) == {"quokka", "numbat"}
        assert shown(second, *markers) == {"wombat"}
        assert is_found(second, "wombat") and is_found(first, "numbat")
    assert is_found(first, "wombat", "--all-projects") != bool(settings)
    assert "purge" not in first.attempt("doctor").out

    first.run("purge", transcript.session, "--yes")
    assert shown(first, *markers) == shown(second, *markers) == set()


@either_way
@pytest.mark.parametrize("how", ["private", "excluded"])
def test_what_an_agent_does_in_a_guarded_project_is_not_kept_at_home(tmp_path, hooks, how):
    first, second = create(tmp_path / "a"), create(tmp_path / "b", "private")
    exclude(first, *[second.path] * (how == "excluded"))
    transcript = work(first, "quokka", hooks)
    session, asked = first.session(id=transcript.session), "Rename the wombat module throughout"
    session.cwd, transcript.folder = second.path, str(second.path)
    if hooks:
        session.bash("make dingo"), session.prompt(asked)
    transcript.bash("make dingo").prompt(asked, timestamp=datetime.now(UTC).isoformat())
    first.run("index")
    assert shown(first, "quokka", "dingo", "wombat") == {"quokka"}
    assert how == "excluded" or is_found(second, "wombat")


def test_a_codex_session_that_was_resumed_elsewhere(tmp_path):
    first, second = create(tmp_path / "a"), create(tmp_path / "b", "private")
    rollout = Rollout(first.path).prompt("Rename the quokka module").say("Done.")
    rollout.record("turn_context", cwd=str(second.path))
    rollout.prompt("Rename the wombat module").say("Done.")
    first.run("index")
    assert shown(first, "quokka", "wombat") == {"quokka"}
    assert shown(second, "quokka", "wombat") == {"wombat"}


def test_a_subagent_goes_with_the_turn_that_started_it(tmp_path):
    first, second = create(tmp_path / "a"), create(tmp_path / "b")
    parent = work(second, "wombat", False, work(first, "quokka", False))
    subagent = Transcript(second.path, parent.session, days_ago=0)
    subagent.path = parent.path.with_suffix("") / "subagents/agent-1.jsonl"
    subagent.path.parent.mkdir(parents=True)
    subagent.say("The numbat module is unused.", isSidechain=True, agentId="1")
    first.run("index")
    assert (is_found(first, "numbat"), is_found(second, "numbat")) == (False, True)


@either_way
@pytest.mark.parametrize("starts_excluded", [True, False])
def test_turns_in_an_excluded_project_are_never_read(tmp_path, home, hooks, starts_excluded):
    allowed, excluded = create(tmp_path / "a"), create(tmp_path / "b")
    exclude(allowed, excluded.path), allowed.run("index")
    turns = [(allowed, "quokka"), (excluded, "wombat")][:: -1 if starts_excluded else 1]
    work(*turns[1], hooks, work(*turns[0], hooks))
    allowed.run("index")
    assert holders("wombat", home / ".local", allowed.path, excluded.path) == []
    assert is_found(allowed, "quokka") or (starts_excluded and not hooks)


@either_way
@pytest.mark.parametrize("how", ["excluded", "turned off", "private"])
def test_a_worktree_that_is_gone_keeps_its_projects_privacy(repo, tmp_path, home, hooks, how):
    client = create(tmp_path / "client")
    repo.remember("Prices are in cents")
    if how == "excluded":
        exclude(repo, client.path)
    else:
        client.remember("Taxes are in percent")
        setting = ("private", "true") if how == "private" else ("enabled", "false")
        client.run("config", "set", *setting, "--scope", "local")
    worktree = client.worktree("fix")
    work(worktree, "quokka", hooks)
    client.git("worktree", "remove", str(worktree.path))
    repo.run("index")

    assert not is_found(repo, "quokka", "--all-projects")
    if how == "private":
        assert is_found(client, "quokka") == hooks
    else:
        assert holders("quokka", home / ".local", client.path) == []
        assert ("1 session left unread" in repo.attempt("doctor").out) != hooks


def test_a_session_whose_worktree_is_removed_goes_on_in_its_project(repo):
    worktree = repo.worktree("fix")
    session = worktree.session()
    session.start()
    repo.git("worktree", "remove", str(worktree.path))
    session.prompt("Rename the quokka module throughout")
    assert is_found(repo, "quokka")


@either_way
def test_under_a_home_of_dotfiles_each_untracked_folder_is_a_project(home, hooks):
    dotfiles = Repo.create(home, commit=False)
    for name in ("vim/init.lua", "clients/acme/plan.txt", "notes/a.txt", "recipes/a.txt"):
        dotfiles.write(name)
    dotfiles.git("add", "vim"), dotfiles.git("commit", "--message=Start")
    exclude(dotfiles, "~/clients/*")
    markers = {"vim": "quokka", "clients/acme": "wombat", "notes": "numbat", "recipes": "dingo"}
    for name, marker in markers.items():
        work(Repo(home / name), marker, hooks)
    dotfiles.run("index")

    assert holders("wombat", home / ".local", home / ".git") == []
    for name, marker in ((".", "quokka"), ("notes", "numbat"), ("recipes", "dingo")):
        assert shown(Repo(home / name), *markers.values()) == {marker}


def test_a_glob_excludes_what_it_evidently_names(repo, home):
    client = Repo.create(home / "clients/acme-corp/app", commit=False)
    for glob in ("~/clients/**", "~/clients/*/", "~/*/*-corp/*", "~/clients/*/app", "$HOME/*"):
        exclude(repo, glob)
        assert [one.project.settings()["enabled"] for one in (client, repo)] == [False, True], glob


@either_way
def test_an_excluded_folder_inside_a_repository(repo, home, hooks):
    inner = Repo(repo.write("legal/cases/a.txt").parent)
    exclude(repo, repo.path / "legal")
    work(inner, "wombat", hooks), work(repo, "quokka", hooks), repo.run("index")
    assert holders("wombat", home / ".local", repo.path) == [] and is_found(repo, "quokka")


@either_way
@pytest.mark.parametrize("made", ["by git", "cloned first"])
def test_a_submodule_is_excluded_or_private_with_its_parent(repo, tmp_path, home, hooks, made):
    parent, library = create(tmp_path / "client"), create(tmp_path / "library")
    if made == "cloned first":
        parent.git("clone", "--quiet", str(library.path), "vendor/lib")
    parent.git("submodule", "add", "--quiet", str(library.path), "vendor/lib")
    submodule = Repo(parent.path / "vendor/lib")
    parent.run("config", "set", "private", "true")
    work(submodule, "quokka", hooks), repo.run("index")
    assert is_found(submodule, "quokka") and not is_found(repo, "quokka", "--all-projects")

    exclude(repo, parent.path)
    work(submodule, "wombat", hooks), work(submodule.worktree("fix"), "wombat", hooks)
    repo.run("index")
    assert holders("wombat", home / ".local", parent.path) == []


def as_filed_by_path_alone(repo, transcript):
    """Leave the archive as it was before turns had owners: one cursor, which names this project."""
    with Archive() as archive, archive.transaction():
        archive.run("DELETE FROM transcripts WHERE sharer != ''")
        statement = "UPDATE transcripts SET project = ?, context = '{}' WHERE session = ?"
        archive.run(statement, repo.project.id, transcript.session)


def test_doctor_names_the_sessions_that_were_filed_by_path_alone(tmp_path):
    old, other = create(tmp_path / "app"), create(tmp_path / "other")
    inherited = work(old, "quokka", hooks=False)
    old.run("index"), move(old, tmp_path / "attic")
    new = create(tmp_path / "app")
    resumed = work(other, "wombat", False, work(new, "numbat", False))
    inner = work(Repo(new.write("legal/a.txt").parent), "dingo", False)
    sound = work(new, "bilby", False)
    new.run("index"), exclude(new, new.path / "legal")
    for transcript in (inherited, resumed, inner, sound):
        as_filed_by_path_alone(new, transcript)

    checks = json.loads(new.attempt("doctor", "--json").out)["items"]
    said = {c["hint"].split()[2].strip("`"): c["detail"] for c in checks if "purge" in c["hint"]}

    assert said.keys() == {inherited.session, resumed.session, inner.session}
    assert "the work of" in said[inherited.session] and "attic" in said[inherited.session]
    assert "turns from" in said[resumed.session] and "is excluded" in said[inner.session]
    for session in said:
        new.run("purge", session, "--yes")
    assert "purge" not in new.attempt("doctor").out


class Machine:
    """Projects that come, go and change places, and the marker of each turn that each has had."""

    def __init__(self, folder, rng, hooks):
        self.folder, self.rng, self.hooks = folder, rng, hooks
        self.places = [folder / name for name in ("a", "b", "c", "d", "clients/e")]
        self.markers = {}  # by the folder that the project is in now
        self.everything, self.private, self.excluded, self.transcripts = [], [], [], []
        (folder / "clients").mkdir()
        self.elsewhere = create(folder / "elsewhere")
        exclude(self.elsewhere, f"{folder}/clients/*"), self.elsewhere.run("index")

    def step(self):
        place, other = self.rng.sample(self.places, 2)
        act = self.rng.choice(["work"] * 3 + ["resume"] * 2 + ["move"] * 2 + ["delete", "index"])
        if place not in self.markers:
            create(place, *["private"] * (self.rng.random() < 0.4))
            self.arrive(place, [])
        elif act == "move" and other not in self.markers:
            place.rename(other)
            self.arrive(other, self.markers.pop(place))
        elif act == "delete":
            shutil.rmtree(place), self.markers.pop(place)
        elif act == "index":
            Repo(place).run("index")
        else:
            self.turn(Repo(place), act == "resume" and self.transcripts)

    def arrive(self, place, markers):
        self.markers[place] = markers
        if not self.hooks:  # with no hook and no command, nothing could tell that it was ever there
            Repo(place).attempt("remember", "Arrived"), Repo(place).run("index")

    def turn(self, repo, resumable):
        marker = "zz" + "".join(self.rng.choices("bdgkmaeiou", k=10))
        resumed = self.rng.choice(resumable) if resumable else None
        self.transcripts.append(work(repo, marker, self.hooks, resumed))
        self.everything.append(marker)
        is_excluded = repo.path.parent.name == "clients"
        (self.excluded if is_excluded else self.markers[repo.path]).append(marker)
        if repo.project.settings()["private"]:
            self.private.append(marker)


@either_way
@pytest.mark.parametrize("seed", range(int(os.environ.get("MOVES", 2))))
def test_no_marker_crosses_whatever_happens_to_the_projects(tmp_path, home, seed, hooks):
    machine = Machine(tmp_path, random.Random(seed), hooks)
    for _ in range(30):
        machine.step()
    machine.elsewhere.run("index")

    assert machine.everything
    for place, own in machine.markers.items():
        if place.parent.name != "clients":
            repo = Repo(place)
            remote = Repo.create(tmp_path / f"{place.name}.git", "--bare", commit=False)
            repo.git("remote", "add", "origin", str(remote.path))
            repo.run("index"), repo.run("push", "--with-trace", "--yes")
            pushed = remote.git("log", "--all", "--patch")
            seen = shown(repo, *machine.everything) | {m for m in machine.everything if m in pushed}
            assert seen == set(own) if hooks else seen <= set(own)
    assert not [m for m in machine.private if is_found(machine.elsewhere, m, "--all-projects")]
    stores = [home / ".local", home / ".cache", *map(Path, machine.markers)]
    assert not [marker for marker in machine.excluded if holders(marker, *stores)]
    assert faults() == []
