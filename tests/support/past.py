"""Work from before Hindmark was installed: real commits at past times, with their transcripts."""

import os
import shlex
import shutil
from datetime import UTC, datetime, timedelta
from unittest import mock

from tests.support.forge import code
from tests.support.transcript import Transcript
from tests.support.world import Repo


class Past(Repo):
    """A repository with a clock of its own, which starts some days ago and only goes forward."""

    def __init__(self, path, days_ago=20):
        super().__init__(path)
        self.now = datetime.now(UTC).replace(microsecond=0) - timedelta(days=days_ago)
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet")
        self.commit("Start", {"README.md": "A shop\n", "src/app.py": code("app")})

    def git(self, *arguments):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), self.now.isoformat())
        with mock.patch.dict(os.environ, dates):
            return super().git(*arguments)

    def wait(self, minutes=20):
        self.now += timedelta(minutes=minutes)

    def begin(self, prompt, folder=None):
        """A session on the branch that is checked out."""
        self.wait()
        transcript = Transcript(folder or self.path, branch=self.git("branch", "--show-current"))
        return self.act(transcript, lambda: transcript.prompt(prompt))

    def act(self, transcript, action):
        transcript.time = self.now
        action()
        self.now = transcript.time + timedelta(seconds=5)
        return transcript

    def edit(self, transcript, *names):
        for name in names:
            path = self.path / name
            before = path.read_text() if path.exists() else ""
            self.write(name, before + code(f"{name}{self.now:%j%H%M%S}", 4))
            self.act(transcript, lambda name=name: transcript.edit(name))
        return transcript

    def commit_in(self, transcript, subject, *options, only=(), quiet=False):
        """The session commits, everything unless `only` names some files."""
        self.git("add", "--all", *only)
        printed = self.git("commit", "--message", subject, *options)
        line = shlex.join(["git", "commit", *options, *["-q"] * quiet, "-m", subject])
        self.act(transcript, lambda: transcript.bash(line, "" if quiet else printed))
        return self.git("rev-parse", "HEAD")

    def feature(self, name, *files, commits=True):
        """A session's work on a new branch, a commit for each file. Main is left checked out."""
        self.git("switch", "--quiet", "--create", name, "main")
        transcript = self.begin(f"Build the feature {name}")
        for file in files or [f"src/{name.replace('/', '_')}.py"]:
            self.edit(transcript, file)
            if commits:
                self.commit_in(transcript, f"Write {file} for {name}")
            else:
                self.commit(f"Write {file} for {name}")
        self.act(transcript, lambda: transcript.say(f"Built {name}."))
        self.git("switch", "--quiet", "main")
        self.wait()
        return transcript

    def merge(self, name, message):
        self.wait()
        self.git("merge", "--quiet", "--no-ff", "--message", message, name)
        return self.git("rev-parse", "HEAD")

    def squash(self, name, message):
        self.wait()
        self.git("merge", "--quiet", "--squash", name)
        return self.commit(message)

    def rebase(self, name):
        self.wait()
        self.git("rebase", "--quiet", "--force-rebase", "main", name)
        self.git("switch", "--quiet", "main")
        self.git("merge", "--quiet", "--ff-only", name)

    def cloned_afresh(self, keep=(), path=None):
        """The repository is replaced by a clone of itself, with only these branches at the remote."""
        for name in self.git("branch", "--format=%(refname:short)").split():
            if name not in ("main", *keep):
                self.git("branch", "--delete", "--force", name)
        remote, outside = self.path.with_name(f"{self.path.name}.git"), Repo(self.path.parent)
        outside.git("clone", "--quiet", "--bare", "--no-local", str(self.path), str(remote))
        shutil.rmtree(self.path)
        outside.git("clone", "--quiet", "--no-local", str(remote), str(path or self.path))
        return Repo(path or self.path)
