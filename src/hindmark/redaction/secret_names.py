"""The names that secrets go by, in code and in prose."""

from __future__ import annotations

import re
import string
from collections.abc import Iterator
from typing import Literal, NamedTuple

# A password may be any word. A secret is longer. Most keys index something, so the value must tell.
Kind = Literal["password", "secret", "key"]

_WORDS: dict[Kind, str] = {
    "password": """password passwd passphrase passcode pass pwd pw psw pswd psk mnemonic
        seed_phrase recovery_phrase contraseña contrasena senha palavra-passe passwort kennwort
        mot_de_passe motdepasse mdp wachtwoord lösenord passord adgangskode salasana hasło haslo
        heslo jelszó parola parolă şifre şifrem şifresi sifre lozinka kata_sandi mật_khẩu пароль пароля
        паролем κωδικός 密码 密碼 口令 パスワード 暗証番号 비밀번호 암호 รหัสผ่าน पासवर्ड סיסמה
        كلمة_المرور كلمة_السر رمز_عبور""",
    "secret": """secret token credential creds auth secreto segredo segreto geheimnis jeton токен
        секрет 密钥 秘钥 密鑰 金鑰 令牌 トークン シークレット 秘密鍵 토큰 시크릿""",
    "key": """key pin pat salt pepper hmac sid sessid sessionid session_id clave clé chave chiave
        schlüssel sleutel nyckel klucz anahtar anahtarı ключ キー 키""",
}
_KINDS = {
    word.replace("_", joint): kind
    for kind, words in _WORDS.items()
    for word in words.split()
    for joint in "_ "
}
_ASCII_WORDS = [word for word in _KINDS if word.isascii()]
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_SHORT = 5  # a word of up to this length, other than `token`, turns up inside unrelated ones

# What may be written together with a short word, as in `dbpass`, and what makes a key a secret.
_OWNERS = """db root bind store key require ssh admin user master smtp ftp mail pg wifi api php
    j secret""".split()
_SECRET_KEYS = """api access private priv signing encryption account master license licence app
    auth secret service client subscription shared""".split()
_NOT_SECRET = frozenset(
    """public pub publishable cache primary foreign sort partition idempotency object row lookup
    storage first second third single multi render proxy fastcgi uwsgi scgi grpc tests page next max
    cancellation""".split()
)
_ABOUT_THE_SECRET = (
    r"(?:path|file|dir|name|ids?|url|uri|type|count|len|length|size|limit|ttl|expiry|expires|_at"
    r"|time|timeout|seconds|header|field|prefix|endpoint|env|var|arn|ref|usage|budget|policy|hash"
    r"|stdin|mode|method|provider|helper|error|enabled|required|pattern|label|placeholder|message"
    r"|title|hint|prompt|regex|kind|format|version|algorithm|encoder|fingerprint|input|command"
    r"|authentication|from|user|host|domain|\.\w{1,4})s?$"
)


class Name(NamedTuple):
    """A whole identifier or word that names a secret, and where it stands."""

    kind: Kind
    word: str  # the telling part, in lower case
    text: str
    start: int
    end: int

    @property
    def is_compound(self) -> bool:
        return len(self.text.lstrip("-")) > len(self.word) + 1


def find(text: str) -> Iterator[Name]:
    """Yield each name of a secret in a text."""
    lowered = text.replace("İ", "i").lower()  # the one letter that grows in lower case
    words = [word for word in (_ASCII_WORDS if text.isascii() else _KINDS) if word in lowered]
    # The longest word at each place: `password`, and not `pass`.
    places = {
        found.start(): word
        for word in sorted(words, key=len)
        for found in re.finditer(word, lowered)
    }
    for start, word in sorted(places.items()):
        if name := _name_around(text, word, start, start + len(word)):
            yield name


def _name_around(text: str, word: str, start: int, end: int) -> Name | None:
    """Return the name that a telling word is part of, unless that name means something else."""
    tail = re.match(r"(s(?![a-z])|S\b)?(?:[\w-]|\.(?=\w)){0,40}", text[end : end + 42], re.ASCII)
    assert tail
    rest, is_plural = tail[0], bool(tail[1])
    if word[-1] > "\u024f":  # other scripts put no space before the value
        rest = ""
    following = rest[is_plural:][:1]
    is_short = len(word) <= _SHORT and word.isascii() and word != "token"
    if following.islower() or (is_short and following.isupper() and text[end - 1].isupper()):
        return None
    if re.search(_ABOUT_THE_SECRET, rest.lower()):
        return None
    before = text[max(start - 40, 0) : start]
    head = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    owner = "".join(re.findall(r"([A-Z]?[a-z]+|[A-Z]+)[ _.-]?$", before[-16:])).lower()
    is_joined = head[-1:].isalpha() and not (head[-1].islower() and text[start].isupper())
    if is_short and is_joined and owner not in (*_OWNERS, *_SECRET_KEYS):
        return None
    kind = _KINDS[word]
    if owner in _NOT_SECRET and (head or kind == "key") and word not in ("password", "secret"):
        return None
    if kind == "key" and word not in ("pin", "sid") and owner in _SECRET_KEYS:
        kind = "secret"
    if is_plural and word not in ("credential", "password"):
        kind = "key"
    elif word in ("pass", "pwd", "auth") and (rest.strip("_0123456789") or not head.strip("-")):
        # Most passes are tests, `pwd` is a folder, and `auth` a feature.
        is_option = head.startswith("-") or before.endswith(";")
        kind = "password" if is_option and not rest and word != "auth" else "key"
    return Name(kind, word, head + text[start:end] + rest, start - len(head), end + len(rest))
