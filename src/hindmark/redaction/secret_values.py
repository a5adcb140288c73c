"""Secrets that can be told by what they are called: `PASSWORD=...`, `"api_key": "..."`.

Code and prose name passwords and tokens all the time, so three things are weighed: how telling the
name is, how firmly the syntax binds a value to it, and how little the value looks like a word.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from hindmark.redaction import bindings, literals, secret_names
from hindmark.redaction.bindings import Value
from hindmark.redaction.blocks import Span
from hindmark.redaction.secret_names import Name

_CODE_WORDS = r"(?i)[._](?:pass|pw|secret|token|key)|env|config|settings|\(\)?$|['\"]|\$[({]"
_LONG = 150  # only the start of a longer value is judged
_REST_OF_A_TOKEN = r"[\w+/=.~%-]*[\w=]"
_NEARBY = r"[^\n]{0,40}?(?<![\w+/.-])(\w[\w+/-]{19,200}=*)"
_LINE_START = r"(?:^|\n)[ \t>+-]*$"
# In "the password fix is a1b2c3d", what is named is a fix.
_OTHER_SUBJECT = (
    r" (?!(?:for|of|to|on|at|in|from|is|was|has|will|should|must|that|which|we|you|now|here|again"
    r"|\w{1,3}|voor|para|pour|ist|lautet|jest|adalah|\w+ed)\b)[a-z]|"
    r" (?:fix|bug|job|box|tab)\b"
)
_SETTER = r"(?:^|\n|\b(?:ENV|ARG|[Ss]et[Ee]nv|setx|set|SET|define)(?: --?\w+){0,2} )[ \t]*$"
_SETTING_CALL = r"(?i)(?:define|set|put|env|add|get|fetch|config|insert|fill|type|append|with)\w*\( ?\\?[\"']#?$"
_PLAIN_WORDS = r"(?: [a-z]{2,12}){1,23}(?=[ \t]*(?:\r?\n|$))"
_SMALL_WORDS = frozenset(
    """the a an is are was be to of for in on or and not no must should from with by if it this that
    see use your same as at only has have can will when option flag argument parameter
    first""".split()
)
# What a password is said to be, where that is not the password.
_QUALITY = (
    r"\w+(?:ed|ing|[ai]ble|ly|ive|al|ent|ant|ous|ory|ary|less|ic|en|own|where)|\w+-\w+"
    r"|(?:in|un)?(?:correct|valid|secure|safe|unique)|strong|random|secret|private|simple|plaintext"
    r"|cleartext|enough|default|shorter|longer|weaker|stronger|complex|reset|stale|obsolete"
)


def spans(text: str) -> Iterator[Span]:
    """Yield the start and end of each secret that has a name beside it."""
    position = 0
    for name in secret_names.find(text):
        if name.start >= position and (span := _secret_of(text, name)):
            start, position = span
            if position - start >= _LONG and (
                rest := re.compile(_REST_OF_A_TOKEN).match(text, position)
            ):
                position = rest.end()
            yield start, position


def _secret_of(text: str, name: Name) -> Span | None:
    """Return where the secret that a name stands for is, if it is there at all."""
    before = text[max(name.start - 40, 0) : name.start]
    for form, link in bindings.links(text, name.end):
        if span := _below(text, name, link.end(), form):
            return span
        value = bindings.value_at(text, link.end(), form)
        if value and value.text.startswith("[redacted"):
            return None  # a name whose value is gone must not claim the next word
        is_setting = form == "assigned" and link[0] != "=" and re.search(_LINE_START, before)
        if value and is_setting and (span := _passphrase(text, name, value)):
            return span
        if value and _is_literal(value, is_shell=name.text.isupper() and link[0] == "="):
            is_firm = _is_firm(name, form, link[0], before, value)
            if _is_secret(name, value) if is_firm else _is_likely(name, form, link[0], value):
                return value.start, value.end
        if form == "assigned":
            break
    found = re.compile(_NEARBY).match(text, name.end)
    is_unclaimed = found and "[redacted]" not in found[0]
    return found.span(1) if found and is_unclaimed and literals.is_generated(found[1]) else None


def _below(text: str, name: Name, position: int, form: str) -> Span | None:
    """Return a secret on the lines after its name: a YAML block, a document or a paste."""
    link = bindings.line_break(text, position)
    value = link and bindings.value_at(text, link.end(), "below")
    if not (link and value and _is_literal(value)):
        return None
    marker, is_assigned = link[0].lstrip(" \t")[:1], form in ("assigned", "field")
    if is_assigned and marker in ("|", ">"):
        indent = link[0].rpartition("\n")[2]
        own_line = text[max(name.start - 200, 0) : name.start].rpartition("\n")[2]
        is_block = indent.isspace() and len(indent) > len(own_line) - len(own_line.lstrip())
        if is_block and (name.kind != "key" or _is_secret(name, value)):
            block = re.compile(rf".*(?:\n{indent}.*)*").match(text, link.end())
            return block and (link.end(), link.end() + len(block[0].rstrip()))
    is_alone = not value.line[len(value.text) :].strip(" \t\r\"'`.,;)*")
    if re.match(r"[A-Za-z_][\w.-]*(?::|=[^=])", value.line) and not value.quote:
        return None  # the name has no value, and this is the next setting
    is_nested = name.kind == "password" and re.fullmatch(r"\r?\n {2,}", link[0])
    is_long = len(value.text) >= 16 and value.text.isalnum()
    if is_alone and is_assigned and (marker == "<" or value.quote or is_nested or is_long):
        return (value.start, value.end) if _is_secret(name, value) else None
    is_likely = _is_likely(name, "said" if is_assigned else form, "", value)
    is_plain = is_alone or (form != "spaced" and literals.has_random_run(value.text))
    return (value.start, value.end) if is_likely and is_plain else None


def _passphrase(text: str, name: Name, value: Value) -> Span | None:
    """Return several unquoted words that are the whole value of a password's setting."""
    if name.kind != "password" or value.quote or not value.text.isalpha():
        return None
    more = re.compile(_PLAIN_WORDS).match(text, value.end)
    words = (value.text + more[0]).split() if more else []
    is_phrase = len(words) > 2 and _SMALL_WORDS.isdisjoint(map(str.lower, words))
    return (value.start, more.end()) if more and is_phrase and _is_literal(value) else None


def _is_literal(value: Value, is_shell: bool = False) -> bool:
    """Return whether a value is given outright, and is no variable, option or expression."""
    if len(value.text) < 3 or literals.is_stand_in(value.text, value.quote):
        return False
    if value.quote:
        return True
    is_option = re.fullmatch(r"--?[a-z][a-z-]*(?:=.*)?", value.text)
    is_open = re.match(r"<[A-Za-z][\w .'-]*>(?!\w)|[${]\{[^}]* .*\}", value.line)
    # After a shell's `NAME=`, `Summer.Time` and `Winter(24)` are no code, but `os.getenv(` may be.
    may_be_code = not is_shell or re.search(_CODE_WORDS, value.text)
    return not (is_option or is_open or (may_be_code and literals.is_code(value.text, value.line)))


def _is_firm(name: Name, form: str, link: str, before: str, value: Value) -> bool:
    """Return whether the syntax alone shows that the value is the name's, and a literal."""
    is_constant = name.text.isupper() and name.text != "PASS"
    if form == "argument":
        if literals.is_identifier(value.text) or _names_a_secret(value.text):
            return False
        if "," in link:  # a setting and its value, unless this is a list of names
            is_setting = re.search(_SETTING_CALL, before) and ")" not in link
            return bool(is_setting) and not value.text.isupper()
        return name.kind == "password" and not re.match(r"(?i)get|read|ask", name.text)
    if form == "spaced":
        if name.text.startswith("-"):
            return (
                not (value.text.isupper() and value.text.isalpha())
                and value.text not in _SMALL_WORDS
            )
        is_setting = bool(re.search(_SETTER, before)) and (name.is_compound or is_constant)
        if value.quote:
            return name.kind == "password" and (
                is_setting or is_constant or not _names_a_secret(value.text)
            )
        return is_setting and (value.ends_line or before.endswith("ENV "))
    if form == "compared":
        return name.kind == "password" or (is_constant and "=" not in link)
    if form == "element":  # and not a label or a link that mentions one
        return re.search(r"""<(?:\w+:)?$|(?:name|key)=["']$""", before) is not None
    if form != "assigned":
        return form == "field"
    if before.endswith("${"):  # a variable's default, unless it is the message of `${NAME:?...}`
        return not value.text.startswith("?")
    if value.quote or (is_constant and link == "=") or name.text.startswith("-"):
        return True
    # Unquoted, a word may be a variable that code passes along, or the start of a sentence.
    is_setting = value.ends_line and re.search(_LINE_START, before) is not None
    if _names_a_secret(value.text) and not (is_setting and is_constant and ":" in link):
        return False
    if name.kind == "password":
        is_variable = link == " = " and re.fullmatch(
            r"[a-z]+(?:_[a-z]+)+|value|username", value.text
        )
        return (
            link == "="
            or (value.ends_line and not is_variable)
            or any(map(str.isdigit, value.text))
        )
    is_type = re.fullmatch(r"(?:[A-Z][a-z]+)+", value.text)
    is_header = name.text.lower().startswith("x-") or before.endswith(("?", "&", ";"))
    is_yaml = is_setting and name.is_compound and (link.strip() == ":" or link == "=")
    return (is_header or is_yaml) and not is_type


def _names_a_secret(value: str) -> bool:
    """Return whether a value is itself a name such as `new_password`."""
    return re.fullmatch(r"[A-Za-z_ :]+", value) is not None and (
        any(secret_names.find(value)) and (not value.islower() or "_" in value or len(value) < 9)
    )


def _is_secret(name: Name, value: Value) -> bool:
    """Return whether a literal that is firmly bound to a name is a secret."""
    said = value.text
    if name.kind == "password":
        is_label = " " in said and said[0].isupper() and _names_a_secret(said.rstrip(".!"))
        return not is_label
    if " " in said and len(re.findall(r"[^\w\s.,:'()/-]", said)) * 8 > len(said):
        return True  # drawn from all printable characters, as WordPress's keys are
    if " " in said:
        return (
            name.kind == "secret" and name.word == "secret" and name.is_compound and said.islower()
        )
    if name.kind == "secret":
        if said.isdigit():  # an unquoted number is more often a count
            return len(said) >= (8 if value.quote else 12)
        return literals.is_made_up(said) or len(said) >= (4 if name.text.isupper() else 8)
    if name.word == "pin":
        return said.isdigit() and len(said) >= 4
    if name.word in ("pass", "pwd", "auth") and not {"_", ".", "/"} & set(said):
        return literals.is_made_up(said)
    if name.text.isupper() and name.is_compound and re.fullmatch(r"[a-z]{16,}", said):
        return True
    return _is_key(name, said)


def _is_key(name: Name, said: str) -> bool:
    """Return whether a value is random enough to be a secret under a vague name."""
    if literals.is_public_id(said) or re.search(r"[/.][a-z]{2,}\b", said):
        return literals.is_generated(said)
    is_uuid = re.search(r"[0-9a-f]{8}-[0-9a-f]{4}-", said)
    if is_uuid and (not name.is_compound or name.word.startswith("sess")):
        return False  # the id of a record, or of an agent's session
    return literals.has_random_run(said) or literals.is_generated(said)


def _is_likely(name: Name, form: str, link: str, value: Value) -> bool:
    """Return whether a value that merely stands by a name looks enough like its secret."""
    said = value.text
    is_bound = form == "assigned"
    if form == "said" and name.kind != "key" and re.match(_OTHER_SUBJECT, link):
        return literals.has_random_run(said) and not literals.is_hash(said)
    if name.kind == "key":
        if is_bound:
            return _is_secret(name, value)
        if name.text == "AUTH" and form == "spaced":  # a command of Redis and SMTP
            return literals.is_made_up(said)
        if form == "said" and (name.word == "clave" or (name.word == "pin" and link == " is ")):
            return (
                said.isdigit() and len(said) > 3
                if name.word == "pin"
                else literals.is_made_up(said)
            )
        return _is_key(name, said) and not literals.is_hash(said)
    if name.kind == "password":
        is_told = form == "said" and re.search(r" (?:is|was)(?: now)?:? $", link) is not None
        if is_told and value.quote:
            return not _names_a_secret(said)
        if is_told and re.fullmatch(r"[a-z]{6,}|\d{4,}", said) and _ends_sentence(value):
            return not re.fullmatch(_QUALITY, said)
        if is_bound and re.search(r"\w[^\w\s.'’/*-]+\w|\w[!#%&=^~]|[!#%&=^~@]\w", said):
            return True
        return literals.is_made_up(said) and (
            is_bound or "/" not in said or literals.has_random_run(said)
        )
    if literals.has_random_run(said) and not literals.is_public_id(said):
        is_direct = is_bound or form == "said" or name.is_compound
        return is_direct or not (literals.is_hash(said) or {"/", "."} & set(said))
    if is_bound and len(said) >= 24 and said.isalpha() and said.islower():
        return True
    # "The token oauth2Provider" is likelier a name, as "the secret Summer2024" is not.
    is_direct = is_bound or (link.count(" ") < 6 and (form != "spaced" or name.word == "secret"))
    return (
        is_direct and len(said) >= 8 and literals.is_made_up(said) and (is_bound or "/" not in said)
    )


def _ends_sentence(value: Value) -> bool:
    return (
        re.match(r"\s*$|[.,;](?:\s|$)| and (?:my|the) ", value.line[len(value.text) :]) is not None
    )
