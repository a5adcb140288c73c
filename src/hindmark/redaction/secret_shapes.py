"""Secrets that can be told by their shape alone.

Each shape lists triggers: a pattern is compiled and run only if one occurs in the lower-cased
text. Where a pattern has a group, only the group is secret. tests/redaction/test_redact.py holds
a matching and a non-matching example for every name.
"""

from __future__ import annotations

import re

_START = r"(?<![A-Za-z0-9])"
_HAS_DIGIT = r"(?=[\w.~+/=-]{0,200}\d)"
_ARGUMENT = r"""(?![$<\[{-])('[^'\n]+'|"[^"$\n][^"\n]*"|[^\s'"`]+)"""


def _token(source: str, *triggers: str) -> tuple[re.Pattern[str], tuple[str, ...]]:
    return re.compile(_START + source), triggers


SHAPES = {
    "anthropic-openai": _token(
        r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{20,})",
        "sk-",
    ),
    "github": _token(
        r"(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
        *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    ),
    "gitlab": _token(r"gl(?:pat|dt|rt|ptt)-[\w.-]{19,}\w", "glpat-", "gldt-", "glrt-", "glptt-"),
    "aws": _token(r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])", "akia", "asia"),
    "google": _token(
        r"(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})", "aiza", "ya29.", "gocspx-"
    ),
    "slack": _token(r"(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}", "xox", "xapp-"),
    "stripe": _token(
        r"(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16,}", "k_live_", "k_test_", "whsec_"
    ),
    "npm": _token(r"npm_[A-Za-z0-9]{30,}", "npm_"),
    "pypi": _token(r"pypi-Ag[\w-]{30,}", "pypi-ag"),
    "hugging-face": _token(r"hf_[A-Za-z0-9]{30,}", "hf_"),
    "sendgrid": _token(r"SG\.[\w-]{16,64}\.[\w-]{16,}", "sg."),
    "vault": _token(r"hv[sb]\.[\w-]{24,}", "hvs.", "hvb."),
    "age": _token(r"AGE-SECRET-KEY-1[A-Z0-9]{20,}", "age-secret-key-"),
    "prefixed": _token(
        r"(?:do[por]_v1_|shp(?:at|ca|pa|ss)_|lin_api_|gsk_|xai-|pplx-|sbp_|ntn_|glsa_|dckr_pat_"
        r"|sntry[su]_|tskey-[a-z]{3,8}-|PMAK-|ATATT)" + _HAS_DIGIT + r"[\w=-]{24,}",
        *("_v1_", "shpat_", "shpca_", "shppa_", "shpss_", "lin_api_", "gsk_", "xai-", "pplx-"),
        *("sbp_", "ntn_", "glsa_", "dckr_pat_", "sntry", "tskey-", "pmak-", "atatt"),
    ),
    "jwt": (re.compile(r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"), ("eyj",)),
    "telegram": (re.compile(r"(?<!\d)\d{8,10}:AA[\w-]{30,}"), (":aa",)),
    "webhook": (
        re.compile(
            r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,})"
        ),
        ("hooks.slack.com", "/api/webhooks"),
    ),
    "url-password": (
        # A generated password may hold a slash; digits before one are a port.
        re.compile(r"://[^\s/:'\"]{0,200}:(?![$<{\[]|\d*/)([^\s/'\"]{1,500}|[\w+/=]{1,100})@"),
        ("@",),
    ),
    "dsn": (
        re.compile(r"(?<=\w):(?![$<{\[%])([^\s:'\"]{1,100})@(?:tcp|unix)\("),
        ("@tcp(", "@unix("),
    ),
    "url-token": (re.compile(r"https?://(?![$<{\[])([\w.-]{20,500})@"), ("@",)),
    "url-signature": (
        re.compile(r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature|key)=([\w%.~+/=-]{16,})"),
        ("sig=", "signature=", "key="),
    ),
    "authorization": (
        re.compile(
            r"""(?i)authorization\\?["']?\]?[ \t]{0,4}[:=,][ \t]{0,4}\\?["']?"""
            r"(?:(?:bearer|basic|token|digest|bot|api-?key|negotiate)[ \t]{1,4}(?=[\w.~+/=-]{6})"
            r"(?!(?:token|header|scheme)s?\b)|(?=[\w.~+/=-]{12})" + _HAS_DIGIT + r")([\w.~+/=-]+)"
        ),
        ("authorization",),
    ),
    "bearer": (
        re.compile(r"(?i)\bbearer[ \t]{1,4}" + _HAS_DIGIT + r"([\w.~+/=-]{12,})"),
        ("bearer",),
    ),
    "cookie": (
        re.compile(r"""(?i)cookie["']?:[ \t]{0,4}["']?([\w.-]{1,100}=[^\n'"`]+)"""),
        ("cookie",),
    ),
    "curl-user": (
        re.compile(
            r"""\bcurl\b[^\n]{0,300}?\s(?:-u|--user)[ =]?["']?[^\s:]{0,100}:(?![$\[])([^\s'"]+)"""
        ),
        ("curl",),
    ),
    "password-flag": (
        re.compile(
            r"\b(?:(?:mysql|mysqldump|mariadb)\b[^\n]{0,200}?\s-p|sshpass -p ?"
            r"|docker login\b[^\n]{0,200}?\s-p |redis-cli\b[^\n]{0,200}?\s-a )" + _ARGUMENT
        ),
        ("mysql", "mariadb", "sshpass", "docker login", "redis-cli"),
    ),
    "netrc": (
        re.compile(
            r"\bmachine\s{1,9}\S{1,200}\s{1,9}login\s{1,9}\S{1,200}\s{1,9}password " + _ARGUMENT
        ),
        ("machine ",),
    ),
    "named-value": (
        re.compile(
            r"""(?i:name)"?: "?\w{0,60}(?:PASSWORD|SECRET|TOKEN|API_KEY)"?,?\s{1,40}"?(?i:value)"?: """
            r"""["']?(?![$<\[{])([^\s'"]+)"""
        ),
        ("value:", 'value":'),
    ),
    "sql-password": (
        re.compile(
            r"(?:\bPASSWORD|(?i:with password|identified by)) '(?![$<\[{%])([^'\n]{1,200})'"
        ),
        ("password '", "identified by"),
    ),
    # The command that purges a secret must not record it anew.
    "purge": (
        re.compile(r"\bpurge\b[^\n|;&]{0,80}?--matching[= ]{1,9}" + _ARGUMENT),
        ("--matching",),
    ),
    "putty": (re.compile(r"Private-Lines: \d+\s+([A-Za-z0-9+/=\s]+)"), ("private-lines",)),
}
