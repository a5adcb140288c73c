"""Which files are secret, going by their names and by what they link to."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase
from functools import cached_property

from hindmark import files, paths

SECRET = tuple(
    """.env .env.* .env-* .env_* *.env .envrc .dev.vars
    *.pem *.key *.p12 *.pfx *.p8 *.ppk *.jks *.keystore *.kdbx
    id_rsa* id_dsa* id_ecdsa* id_ed25519* .ssh/id_* .gnupg/*
    credentials .credentials .git-credentials *credentials*.json credentials.y*ml* credentials.toml
    credentials.ini credentials.xml credentials.csv credentials.txt
    .secrets *secrets.json *secrets.y*ml *secrets.toml secrets.ini secrets.txt
    client_secret*.json service*account*.json
    .npmrc .netrc _netrc .pypirc .pgpass .my.cnf .htpasswd .s3cfg .vault-token
    .docker/config.json .kube/config""".split()
)
SAMPLES = tuple(
    """*.example *.sample *.template *.tmpl *.dist *-example *_example *-sample *_sample
    *.example.* *.sample.* *.template.* example.* sample.* template.* .env.schema""".split()
)
# Workflows, playbooks and schemas are named for the secrets that they handle, and hold none.
_ACTIONS = """rotate check scan detect sync fetch create generate update validate verify audit
    setup manage inject""".split()
ABOUT_SECRETS = (
    *(f"{action}{joint}*.y*ml" for action in _ACTIONS for joint in "-_"),
    *""".github/workflows/*.y*ml .gitea/workflows/*.y*ml .forgejo/workflows/*.y*ml .circleci/*.y*ml
    .buildkite/*.y*ml .gitlab/ci/*.y*ml tasks/*.y*ml external-secrets.y*ml sealed-secrets.y*ml
    *.schema.json schemas/*.json""".split(),
)
HARMLESS = (
    SAMPLES
    + ABOUT_SECRETS
    + tuple(
        """*.pub *.pub.* *_pub.* *-pub.* public.* *public*key.* *_public.* *-public.* pubkey.*
    *.md *.py *.js *.mjs *.cjs *.ts *.go *.rs *.rb *.java""".split()
    )
)
_MAX_LINKS = 40
_MAX_KEY_BYTES = 1_000_000


def may_be_secret(path: str) -> bool:
    """Return whether a file has a secret name and is no sample. Unlike a guard, it counts `.env.js`."""
    return _matches(_folded(path).split("/"), SECRET) and not is_sample(path)


def is_sample(path: str) -> bool:
    """Return whether a file is named as a sample of another, as `.env.example` is."""
    return _matches(_folded(path).split("/"), SAMPLES)


class Rules:
    """Which files one call may not touch. The user's patterns come first, `allowed` before `denied`."""

    def __init__(self, denied: list[str], allowed: list[str], root: str) -> None:
        self.denied = [_folded(os.path.expanduser(pattern)) for pattern in denied]
        self.allowed = [_folded(os.path.expanduser(pattern)) for pattern in allowed]
        self.root = root

    def is_secret(self, path: str) -> bool:
        """Return whether a path's own name is secret. No folder is: `.env` is often a virtualenv."""
        names = _folded(path).rstrip(". ").split("/")  # Windows ignores those endings
        if _matches(names, self.allowed):
            return False
        if _matches(names, self.denied):
            return not os.path.isdir(path)
        if not _matches(names, SECRET) or _matches(names, HARMLESS):
            return False
        return not (os.path.isdir(path) or _holds_public_key(path))

    def reached_through(self, path: str) -> str | None:
        """Return the secret file whose content this path would read or write."""
        if _matches(_folded(path).split("/"), self.allowed):
            return None
        names = _names(path)
        return next(filter(self.is_secret, names), None) or self._linked.get(names[-1])

    def directly_in(self, folder: str) -> list[str]:
        """Return a folder's own secret files. Deeper down, dependencies are full of sample keys."""
        inside = files.entries(os.path.realpath(folder))
        return [entry.path for entry in inside if self.is_secret(entry.path)]

    @cached_property
    def _linked(self) -> dict[str, str]:
        """For each file that a secret name at the top of the project links to, that link."""
        links = (entry.path for entry in files.entries(self.root) if entry.is_symlink())
        return {os.path.realpath(link): link for link in links if self.is_secret(link)}

    def shown(self, path: str) -> str:
        """Return a path as a message gives it: from the project's root, or else from home."""
        if paths.is_within(path, self.root):
            return os.path.relpath(path, self.root).replace(os.sep, "/")
        return paths.abbreviate(path)


def _folded(path: str) -> str:
    return path.replace(os.sep, "/").casefold().removeprefix("./")


def _matches(names: list[str], patterns: list[str] | tuple[str, ...]) -> bool:
    """Return whether any pattern fits the last of a path's names, or a folder on the way."""
    for pattern in patterns:
        if "/" not in pattern:
            if _fits(names[-1], pattern):
                return True
        elif pattern.endswith(("/", "/**")):
            if any(_matches(names[:n], [pattern.rpartition("/")[0]]) for n in range(1, len(names))):
                return True
        else:
            parts = pattern.removeprefix("**/").split("/")
            if len(parts) <= len(names) and all(map(_fits, names[-len(parts) :], parts)):
                return True
    return False


def _fits(name: str, pattern: str) -> bool:
    """Return whether a name fits a pattern, in which only `*` is special: `[id]` is a name."""
    if "*" not in pattern:
        return name == pattern
    if not all(part in name for part in pattern.split("*")):  # spares compiling the pattern
        return False
    return fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]"))


def _names(path: str) -> list[str]:
    """Return the path, each link on the way from it, and last its real path."""
    names = [os.path.normpath(path)]
    while os.path.islink(path) and len(names) < _MAX_LINKS:
        path = os.path.join(os.path.realpath(os.path.dirname(path)), os.readlink(path))
        names.append(os.path.normpath(path))
    real = os.path.realpath(path)
    return names if real == names[-1] else [*names, real]


def _holds_public_key(path: str) -> bool:
    """Return whether a `.pem` or `.key` file holds only certificates and public keys."""
    if not (path.lower().endswith((".pem", ".key")) and os.path.isfile(path)):
        return False
    try:
        with open(path, "rb") as file:
            content = file.read(_MAX_KEY_BYTES)
    except OSError:
        return False
    is_public = b"BEGIN CERTIFICATE" in content or b"PUBLIC KEY" in content
    return is_public and b"PRIVATE KEY" not in content and len(content) < _MAX_KEY_BYTES
