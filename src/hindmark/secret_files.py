"""Which files are secret, going by their names and by what they link to."""

from __future__ import annotations

import os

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
HARMLESS = SAMPLES + tuple(
    """*.pub *.pub.* *_pub.* *-pub.* public.* *public*key.* *_public.* *-public.* pubkey.*
    *.md *.py *.js *.mjs *.cjs *.ts *.go *.rs *.rb *.java""".split()
)
_MAX_LINKS = 40
_MAX_KEY_BYTES = 1_000_000


def may_be_secret(path: str) -> bool:
    """Wider than a guard's rules, for where a doubt costs little. `.env.js` is one."""
    names = _folded(path).split("/")
    return _matches(names, SECRET) and not _matches(names, SAMPLES)


class Rules:
    """The user's patterns come before the built-in ones, and of each pair the allowing one."""

    def __init__(self, denied: list[str], allowed: list[str], root: str) -> None:
        self.denied = [_folded(os.path.expanduser(pattern)) for pattern in denied]
        self.allowed = [_folded(os.path.expanduser(pattern)) for pattern in allowed]
        self.root = root

    def is_secret(self, path: str) -> bool:
        """By this name alone. A folder never is: `.env` is often a virtual environment."""
        names = _folded(path).rstrip(". ").split("/")  # Windows ignores those endings
        if _matches(names, self.allowed):
            return False
        if _matches(names, self.denied):
            return not os.path.isdir(path)
        if not _matches(names, SECRET) or _matches(names, HARMLESS):
            return False
        return not (os.path.isdir(path) or _holds_public_key(path))

    def reached_through(self, path: str) -> str | None:
        """The secret file whose content this path would read or write."""
        if _matches(_folded(path).split("/"), self.allowed):
            return None
        names = _names(path)
        secret = next(filter(self.is_secret, names), None)
        links = (entry.path for entry in files.entries(self.root) if entry.is_symlink())
        aliases = (link for link in links if os.path.realpath(link) == names[-1])
        return secret or next(filter(self.is_secret, aliases), None)

    def removed_with(self, path: str) -> str | None:
        """The secret file that would go if this path did. Only a link goes, not its target."""
        if os.path.islink(path) and not path.endswith(os.sep):
            return path if self.is_secret(path) else None
        if not os.path.isdir(path):
            return self.reached_through(path)
        # No deeper: dependencies and build folders are full of sample keys.
        inside = (entry.path for entry in files.entries(os.path.realpath(path)))
        return next(filter(self.is_secret, inside), None)

    def shown(self, path: str) -> str:
        if paths.is_within(path, self.root):
            return os.path.relpath(path, self.root).replace(os.sep, "/")
        return paths.abbreviate(path)


def _folded(path: str) -> str:
    return path.replace(os.sep, "/").casefold().removeprefix("./")


def _matches(names: list[str], patterns: list[str] | tuple[str, ...]) -> bool:
    """A pattern is compared with as many of the path's last names as it has itself."""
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
    """`*` stands for any characters. `fnmatch` would import `re`, at every edit."""
    if "*" not in pattern:
        return name == pattern
    first, *middle, last = pattern.split("*")
    if not name.startswith(first):
        return False
    rest = name[len(first) :]
    for piece in filter(None, middle):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return rest.endswith(last)


def _names(path: str) -> list[str]:
    """The path, each link on the way from it, and last its real path."""
    names = [os.path.normpath(path)]
    while os.path.islink(path) and len(names) < _MAX_LINKS:
        path = os.path.join(os.path.realpath(os.path.dirname(path)), os.readlink(path))
        names.append(os.path.normpath(path))
    real = os.path.realpath(path)
    return names if real == names[-1] else [*names, real]


def _holds_public_key(path: str) -> bool:
    """Certificates and public keys share their extensions with private keys."""
    if not (path.lower().endswith((".pem", ".key")) and os.path.isfile(path)):
        return False
    try:
        with open(path, "rb") as file:
            content = file.read(_MAX_KEY_BYTES)
    except OSError:
        return False
    is_public = b"BEGIN CERTIFICATE" in content or b"PUBLIC KEY" in content
    return is_public and b"PRIVATE KEY" not in content and len(content) < _MAX_KEY_BYTES
