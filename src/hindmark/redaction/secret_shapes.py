"""Secrets that can be told by their shape, or by their place in a URL, a header or a command.

Each shape lists triggers: its pattern is compiled and run only if one occurs in the lower-cased
text. Where a pattern has groups, only the group that matched is secret, and not even that if it is
a variable or a placeholder. tests/redaction/test_redact.py holds a matching and a non-matching
example for every name.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hindmark.redaction import literals
from hindmark.redaction.blocks import Span


class Shape(NamedTuple):
    pattern: str
    triggers: tuple[str, ...]
    # For a loose pattern, the test of a match. Such a pattern runs only on text with a random run.
    accepts: Callable[[str], bool] | None = None


_START = r"(?<![A-Za-z0-9])"
_HAS_DIGIT = r"(?=[\w.~+/=-]{0,200}\d)"
_QUOTED = r"""'([^'\n]{1,500})'|"([^"\n]{1,500})\""""
_ARGUMENT = rf"""(?:{_QUOTED}|(?![-<]|\$[({{]|\{{\{{)([^\s'"`\\][^\s'"`]{{0,500}}))"""
_SPACE = r"(?:[ \t]|[\\^`]\r?\n){1,40}+"
# The rest of a command, through continued lines and quoted text.
_LATER = r"""(?>[\\^`]\r?\n|[ =]'[^']{0,2000}'|[ =]"[^"]{0,2000}"|(?!&&| \| |; )[^\n]){0,400}?"""
_STRING = r"""(?:'[^'\n]{0,200}'|"[^"\n]{0,200}"|[\w$.]{1,40})"""
_USER = r"""(?:'[^'\n]{0,200}'|"[^"\n]{0,200}"|[\w$.]{0,20}(?i:user|username|email|login))"""
_MADE_UP = r"(?=\S{0,40}\d)(?=\S{0,40}[A-Za-z])([^\s`'\"]{5,100}[^\s`'\".,;)])"
_COOKIE_ATTRIBUTE = r"(?:samesite|path|domain|expires|max-age|secure|httponly|priority)\b"
_COOKIE = rf"""(?!{_COOKIE_ATTRIBUTE})[\w.-]{{1,100}}=(?:"[^\s"]+"|[^\s;'"`]*[^\s;'"`.,)\\])"""
_READS_A_SECRET = (
    r"(?:--(?:password|token|passphrase)-(?:stdin|fd)|--with-(?:token|api-key)|sudo -\w?S|chpasswd"
    r"|passwd\b|kinit\b|cryptsetup\b|vault login|secrets? (?:put|set|create|versions add)|env add)"
)
_STDIN_TRIGGERS = (
    *("-stdin", "-fd", "--with-", "sudo -", "passwd", "kinit", "cryptsetup"),
    *("vault login", "secret ", "secrets ", "env add"),
)

# Providers' prefixes, which need no name beside them however plain the rest is.
_PREFIXES = """dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_ lin_api_ gsk_ xai- pplx- sbp_ ntn_
    glsa_ glc_ dckr_pat_ sntrys_ sntryu_ tskey- PMAK- ATATT ATBB ops_eyJ p8e- AKCp cmVmd ABSK LTAI
    bedrock-api-key- CLOJARS_ dapi dnkey- dp.pt. dp.st. dp.sa. dp.ct. duffel_ dt0c01. EZAK EZTK EAAA
    EAAC EAAM FLWSECK fo1_ fm1a_ fm1r_ fm2_ fio-u- GR1348941 eyJrIjoi ZXlK HRKU- ico- s-s4t2 NRAK-
    NRII- sha256~ pscale_ pnu_ pul- rdme_ rubygems_ tk-us- xkeysib- shippo_ sgp_ squ_ sqp_ sqa_
    sq0atp- sq0csp- tfp_ AQVN sb_secret_ AQ.Ab nvapi- tvly- lsv2_ pcsk_ fw_""".split()
_NAMES_A_DIGEST = r".*(?:tmp|temp|test|commit|trace|id|job|task|cache|build|hash|md5|backup)_"
# For each program, the option that takes a password.
_PASSWORD_OPTIONS = {
    r"mysql\w*|mariadb[\w-]*|7z[az]?|rar|unrar": "-p",
    r"sshpass": rf"-p(?:{_SPACE})?",
    r"(?:docker|podman|nerdctl|buildah|skopeo|oras|registry|az|oc|cf) login|mongo\w*": f"-p{_SPACE}",
    r"redis-cli|valkey-cli": f"-a{_SPACE}",
    r"sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool": f"-P{_SPACE}",
    r"ldap(?:search|add|modify|delete|whoami)|add-generic-password": f"-w{_SPACE}",
    r"ssh-keygen": f"-[NP]{_SPACE}",
    r"openssl": f"-k{_SPACE}",
    r"smbclient|rpcclient": r"-U ?[\w\\/.]{1,60}%",
    r"lftp": r"-u [\w.@-]{1,60},",
    r"rabbitmqctl": r"(?:add_user|change_password) \S{1,60} ",
    r"net(?= user)": r"user \S{1,60} (?!/)",
    r"snmp-server": "community ",
    r"gh secret set": f"(?:-b|--body)(?:=|{_SPACE})",
    r"htpasswd": r"-\w{0,4}b\w{0,4} (?:[^\s|>]{1,200} ){1,2}(?=[^\s|>])",
}
_PASSWORD_PROGRAMS = (
    *"mysql mariadb sshpass mongo -cli sqlcmd mosquitto_ ipmitool ldap -generic-password".split(),
    *"ssh-keygen openssl smbclient rpcclient htpasswd 7z lftp rabbitmqctl snmp-".split(),
    *("rar ", " login ", "bcp ", "zip ", "net user", "gh secret"),
)


def _token(source: str, *triggers: str) -> Shape:
    return Shape(_START + source, triggers)


def _has_new_prefix(token: str) -> bool:
    """Return whether `word_BODY` is a provider's token, and not an id or a name in code."""
    prefix = re.match(r"(?:[A-Za-z][a-z0-9]{0,11}[_-])+", token)
    if not prefix or literals.is_public_id(token):
        return False
    body = token[prefix.end() :]
    if re.search(r"(?:^|[_-])(?:sk|ak|pat|tok|token|key|apikey|secret|live)[_-]", prefix[0]):
        return len(body) >= 16 and "cache" not in prefix[0] and literals.has_random_run(body)
    if re.fullmatch(r"[0-9a-z]{32,}", body):  # after a hyphen, hex is more often a file's digest
        is_hex = not body.strip("0123456789abcdef")
        is_digest = is_hex and (prefix[0][-1] == "-" or re.match(_NAMES_A_DIGEST, prefix[0]))
        return not is_digest and literals.has_random_run(body)
    return len(body) >= 24 and literals.is_generated(body) and literals.has_random_run(body)


SHAPES = {
    "anthropic-openai": _token(
        r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{20,})",
        "sk-",
    ),
    "github": _token(
        r"(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
        *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    ),
    "gitlab": _token(
        r"gl(?:pat|dt|rt|ptt|cbt|ffct|ft|imt|agent|oas|soat)-[\w.-]{19,}\w",
        *"glpat- gldt- glrt- glptt- glcbt- glffct- glft- glimt- glagent- gloas- glsoat-".split(),
    ),
    "aws": _token(
        r"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}(?![A-Za-z0-9])",
        *("akia", "asia", "abia", "acca", "a3t"),
    ),
    "google": _token(
        r"(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|1//0[\w-]{40,})",
        *("aiza", "ya29.", "gocspx-", "1//0"),
    ),
    "slack": _token(r"(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}", "xox", "xapp-"),
    "stripe": _token(
        r"(?:[sr]k_(?:live|test|prod)_|whsec_)[A-Za-z0-9]{16,}",
        *("k_live_", "k_test_", "k_prod_", "whsec_"),
    ),
    "npm": _token(r"npm_[A-Za-z0-9]{30,}", "npm_"),
    "pypi": _token(r"pypi-Ag[\w-]{30,}", "pypi-ag"),
    "hugging-face": _token(r"(?:hf|api_org)_[A-Za-z0-9]{30,}", "hf_", "api_org_"),
    "sendgrid": _token(r"SG\.[\w-]{16,64}\.[\w-]{16,}", "sg."),
    "vault": _token(r"hv[sbr]\.[\w-]{24,}", "hvs.", "hvb.", "hvr."),
    "age": _token(r"AGE-SECRET-KEY-1[A-Z0-9]{20,}", "age-secret-key-"),
    "1password": _token(r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}", "a3-"),
    "azure": Shape(r"(?<![\w~.])[\w~.]{3}\dQ~[\w~.-]{31,34}", ("q~",)),
    "terraform": _token(r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}", ".atlasv1."),
    "mailchimp": _token(r"[0-9a-f]{32}-us\d\d?\b", "-us"),
    "prefixed": Shape(
        rf"{_START}(?:{'|'.join(map(re.escape, _PREFIXES))})(?=[\w.+/=-]{{20}})"
        r"[\w+=-]+(?:[./][\w+=-]+)*",
        tuple(prefix.lower() for prefix in _PREFIXES),
        literals.has_random_run,
    ),
    "new-prefix": Shape(
        r"(?<![\w/+.-])[A-Za-z][a-z0-9]{1,11}[_-][\w-]{18,}+(?![+/]|\.\w)",
        ("_", "-"),
        _has_new_prefix,
    ),
    # Airtable, Twilio, Octopus, Cloudflare, Harness, Discord and MaxMind.
    "unprefixed": Shape(
        r"(?<![\w.-])(?=[\w.-]{30})(?:pat\w{14}\.[0-9a-f]{64}|SK[0-9a-f]{32}|API-[A-Z0-9]{26}"
        r"|v1\.0-[0-9a-f]{24}-[0-9a-f]{100,200}|[ps]at\.[\w-]{22}\.\w{24}\.\w{20}"
        r"|[MNO][\w-]{22,27}\.[\w-]{6,7}\.[\w-]{27,38}|\w{6}_\w{29}_mmk)(?![\w-])",
        (".", "sk", "api-", "_mmk"),
        literals.has_random_run,
    ),
    "jwt": Shape(r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*", ("eyj",)),
    "encoded-key": _token(r"LS0tLS1CRUdJTi(?!BDRVJU|BQVUJM)[A-Za-z0-9+/=]{40,}", "ls0tls1crudjti"),
    "telegram": Shape(r"(?<!\d)\d{8,10}:AA[\w-]{30,}", (":aa",)),
    "webhook": Shape(
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
        r"|webhook\.office\.com/webhookb2|hooks\.zapier\.com/hooks/catch)/([\w/@-]{16,})",
        ("hooks", "webhook"),
    ),
    # A generated password may hold a slash; digits before one are a port.
    "url-password": Shape(
        r"://[^\s/:'\"]{0,200}:(?!\d*/)([^\s/'\"]{1,500}|[\w+/=]{1,100})@", ("@",)
    ),
    "dsn": Shape(
        r"(?<=\w):([^\s:'\"]{1,100})@(?:tcp|unix)\("
        r"|(?:oracle:thin:|\b(?:sqlplus|expdp|impdp) (?:-\w+ )?)\w{1,60}/([^\s@]{1,100})",
        ("@tcp(", "@unix(", "oracle:thin", "sqlplus", "pdp "),
    ),
    "url-token": Shape(r"https?://([\w.-]{20,500})(?::(?:x-oauth-basic)?)?@", ("@",)),
    "url-signature": Shape(
        r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature|key|code|appid)=([\w%.~+/=-]{16,})",
        ("sig=", "signature=", "key=", "code=", "appid="),
    ),
    "authorization": Shape(
        r"""(?i)authorization\\?["']?\]?[ \t]{0,4}(?:=>|[:=,]|(?<= )(?=["']))[ \t]{0,4}\\?["'`]?"""
        r"(?:(?:bearer|basic|token|digest|bot|api-?key|key|negotiate|ntlm|ssws|oauth)[ \t]{1,4}"
        r"(?=[\w.~+/=-]{6})(?!(?:token|header|scheme|auth[a-z]*|credential)s?\b)"
        rf"|(?:[\w-]{{1,20}} )?(?=[\w.~+/=-]{{12}}){_HAS_DIGIT})([\w.~+/=:|-]*[\w=])",
        ("authorization",),
    ),
    "bearer": Shape(rf"(?i)\bbearer[ \t]{{1,4}}{_HAS_DIGIT}([\w.~+/=|-]{{11,}}[\w=])", ("bearer",)),
    "cookie": Shape(
        r"""(?i)(?:cookie\\?["']?\]?(?::| ?=|,)[ \t]{0,4}\\?["']?|(?:--cookie|\s-b)[ =]["']?)"""
        rf"(?![\w.-]{{1,100}}=(?:[a-z]{{1,5}}|\d)(?![^\s.,'\"`])|\w{{1,100}}=[$<{{])({_COOKIE}(?:; ?{_COOKIE})*)",
        ("cookie", "curl"),
    ),
    "curl-user": Shape(
        rf"\b(?:curl(?:\.exe)?|https?|xh)(?=\s){_LATER}\s(?:-[a-zA-Z]{{0,4}}u|-[Ua]|--(?:proxy-)?user|--auth)"
        rf"""(?:=|{_SPACE})?(?:'[^':\n]{{0,100}}:([^'\n]{{1,200}})'|"[^":\n]{{0,100}}:([^"\n]{{1,200}})\""""
        rf"""|["']?([\w-]{{16,200}}):(?![^\s'"])|[^\s:]{{0,100}}:(?!//){_ARGUMENT})""",
        ("curl", "http ", "https ", "xh "),
    ),
    "password-flag": Shape(
        r"\b(?:{})".format(
            "|".join(
                rf"(?:{programs})(?=\s){_LATER}\s{option}"
                for programs, option in _PASSWORD_OPTIONS.items()
            )
        )
        + _ARGUMENT,
        _PASSWORD_PROGRAMS,
    ),
    "piped": Shape(
        rf"""\b(?:echo|printf)(?: -[neE]{{1,2}}| ['"]?%s(?:\\n)?['"]?)? (?:{_QUOTED}|([^\s|]{{1,500}}))"""
        rf"(?:{_SPACE})?\|\s{{0,40}}(?:[^\n|;&]|\\\n){{0,300}}?{_READS_A_SECRET}",
        _STDIN_TRIGGERS,
    ),
    "here-string": Shape(
        rf"{_READS_A_SECRET}[^\n|;&]{{0,200}}?"
        rf"""(?:<<< ?{_ARGUMENT}|<<-? ?['"]?\w{{1,40}}['"]?\n[ \t]{{0,40}}(\S{{1,500}})\n)""",
        _STDIN_TRIGGERS,
    ),
    "secure-string": Shape(
        rf"(?i)ConvertTo-SecureString (?:-\w{{1,20}} ){{0,3}}(?:{_QUOTED})", ("securestring",)
    ),
    "user-and-password": Shape(
        r"(?:(?i:auth|login|credentials?|authenticate|sign_?in\w{0,20})(?:\(| ?[=:] ?[(\[])"
        rf"|(?:getConnection|mysqli?(?:_connect)?|PDO)\({_STRING}, ?){_USER}, ?(?:{_QUOTED})"
        r"""|(?:btoa|b64encode)\(b?['"][\w.@-]{1,60}:([^\s'"]{1,200})['"]""",
        ("',", '",', "user,", "name,", "email,", "login,", "btoa(", "b64encode("),
    ),
    "signing-call": Shape(
        rf"(?:\bjwt\.(?:sign|verify|encode|decode)|createHmac)"
        rf"\((?:\{{[^{{}}]{{0,200}}\}}|{_STRING}), ?(?:{_QUOTED})",
        ("jwt.", "createhmac"),
    ),
    "login": Shape(r"\blogin ([\w+/=.-]{20,})", ("login ",), literals.has_random_run),
    "user-slash-password": Shape(
        r"(?i:\b(?:log ?in|sign in|credentials|creds|account)\b)"
        r"(?:[^\n/]{0,20}?(?::| with| as| is| are))? [^\s/]{1,40} / `?"
        rf"{_MADE_UP}",
        (" / ",),
    ),
    "name-after": Shape(
        rf"(?<![^\s`'\"]){_MADE_UP}[`'\"]? (?:as|is) (?:the|my|your|our) (?:\w{{1,12}} )?"
        r"(?i:password|passphrase|secret|api key|api token)(?![\w-]| (?!for|to|and|of|when|in|on)\w)",
        ("password", "passphrase", "secret", "api key", "api token"),
    ),
    "netrc": Shape(
        rf"\b(?:machine\s{{1,9}}\S{{1,200}}|default)\s{{1,9}}login\s{{1,9}}\S{{1,200}}"
        rf"\s{{1,9}}password {_ARGUMENT}",
        ("login",),
    ),
    "pgpass": Shape(
        r"(?m)(?:^|['\"])[\w.*-]{1,100}:[56]43\d:[\w*-]{1,60}:[\w*.-]{1,60}:([^\s'\"]+)",
        (":543", ":643"),
    ),
    "sql-password": Shape(
        r"(?i)\b(?:identified (?:with \w{1,40} )?by|set password for \S{1,100} ?=) "
        rf"(?:{_QUOTED}|(?-i:(?<=BY ))([^\s;'\"]{{1,200}}))",
        ("identified ", "set password for"),
    ),
    # The command that purges a secret must not record it anew.
    "purge": Shape(
        r"""\bpurge\b[^\n|;&]{0,80}?--matching[= ]{1,9}(?![$<\[{-])('[^'\n]+'|"[^"$\n][^"\n]*"|[^\s'"`]+)""",
        ("--matching",),
    ),
    "putty": Shape(
        r"Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]{16,}\s+)*[A-Za-z0-9+/=]+(?![^\r\n]))",
        ("private-lines",),
    ),
}
_TRIGGERS = [(trigger, name) for name, shape in SHAPES.items() for trigger in shape.triggers]


def spans(text: str) -> Iterator[Span]:
    """Yield the start and end of each secret of a known shape."""
    lowered, is_plain = text.lower(), not literals.has_random_run(text)
    for name in {name: None for trigger, name in _TRIGGERS if trigger in lowered}:
        shape = SHAPES[name]
        if shape.accepts and is_plain:
            continue
        for found in re.finditer(shape.pattern, text):
            group = found.lastindex or 0
            start, end = found.span(group)
            is_stand_in = group and literals.is_stand_in(found[group], text[start - 1])
            if not is_stand_in and (not shape.accepts or shape.accepts(found[group])):
                yield start, end
