"""Working on branches, and a forge: a remote where others merge without Hindmark."""

from tests.support.world import Repo


def code(name, lines=6):
    return "".join(f"{name.replace('/', '_')}_{number} = {number}\n" for number in range(lines))


def work(repo, name, commits=1):
    """Commits with content of their own. Gives the last one."""
    for number in range(commits):
        commit = repo.commit(
            f"Add part {number} of {name}", {f"{name}_{number}.py": code(f"{name}{number}")}
        )
    return commit


def decide(repo, text):
    return repo.remember(text, "--kind", "decision")


def feature(repo, name, commits=2, base=None):
    """A branch with a goal, a decision and commits, left checked out."""
    repo.git("switch", "--quiet", "--create", name, *([base] if base else []))
    repo.run("goal", f"Goal of {name}")
    decide(repo, f"Decided on {name}")
    return work(repo, name, commits) if commits else None


def squash(repo, branch, message="Land it (#7)"):
    repo.git("merge", "--quiet", "--squash", branch)
    return repo.commit(message)


def states(repo, *options):
    return {item["name"]: item["state"] for item in repo.json("thread", "list", *options)["items"]}


def sees(repo, name):
    return f"Decided on {name}" in repo.texts()


class Forge(Repo):
    """The forge's own clone. `local` is the developer's."""

    def __init__(self, local):
        self.local = local
        self.remote = local.path.with_name("remote.git")
        local.git("clone", "--quiet", "--bare", ".", str(self.remote))
        local.git("remote", "add", "origin", str(self.remote))
        local.git("fetch", "--quiet")
        local.git("branch", "--quiet", "--set-upstream-to", "origin/main", "main")
        super().__init__(local.path.with_name("forge"))
        local.git("clone", "--quiet", str(self.remote), str(self.path))
        self.git("config", "user.email", "forge@example.com")

    def receive(self, branch):
        self.local.git("push", "--quiet", "--force", "origin", branch)
        self.git("fetch", "--quiet")
        return f"origin/{branch}"

    def deliver(self):
        """Main is pushed there and pulled here."""
        self.git("push", "--quiet", "origin", "main")
        self.local.git("switch", "--quiet", "main")
        self.local.git("pull", "--quiet", "--ff-only")
