"""Every secret here is invented, and built from parts so that no scanner mistakes it for real."""

import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindmark.redaction import redact as redaction_redact
from hindmark.redaction import secret_shapes
from hindmark.redaction.redact import MARK, redact

BODY = "Zq7" + "Lm2Xv9Tb4Rc8Nd1Hs6Wf3Jk5Py0Ga7Ue2"
HEX = "9f86d081" + "884c7d659a2feaa0c55ad015"
SHA = "2fd4e1c67a2d28fced849ee1bb76e7391b93eb12"
PASSWORD = "hunter2" + "Blue"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" + "BKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))

# The text around a secret, the secret, and a near miss.
SHAPES = {
    "anthropic-openai": ("{}", "sk-" + "ant-api03-" + BODY, "sk-learn-style-estimator-wrapper"),
    "purge": ("hindmark purge --yes --matching {}", "'plum tart'", "hindmark purge --matching -"),
    "github": ("{}", "ghp" + "_" + BODY, "ghp_prefix"),
    "gitlab": ("{}", "glpat" + "-" + BODY, "glpat-example"),
    "aws": ("{}", "AKIA" + "Q7LM2XV9TB4RC8ND", "ASIA_PACIFIC_REGION_LIST"),
    "google": ("{}", "AIza" + BODY, "AIzaShort"),
    "slack": ("{}", "xoxb" + "-1234-" + BODY, "xoxb-..."),
    "stripe": ("{}", "sk_" + "live_" + BODY, "task_test_configuration_loader"),
    "npm": ("{}", "npm" + "_" + BODY, "npm_config_registry"),
    "pypi": ("{}", "pypi-" + "Ag" + BODY, "pypi-agent"),
    "hugging-face": ("{}", "hf" + "_" + BODY, "hf_hub_download"),
    "sendgrid": ("{}", "SG" + f".{BODY[:22]}.{BODY}", "MSG.header.length"),
    "vault": ("{}", "hvs" + "." + BODY, "hvs.client"),
    "age": ("{}", "AGE-SECRET" + "-KEY-1" + BODY.upper(), "AGE-SECRET-KEY-1..."),
    "prefixed": ("{}", "gsk" + "_" + BODY, "xai-client-configuration-options-loader"),
    "jwt": (
        "{}",
        "eyJ" + f"hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{BODY}",
        "eyJhbGci is how they start",
    ),
    "telegram": ("{}", "123456789:" + "AA" + BODY, "123456789:AAB"),
    "webhook": (
        "https://hooks.slack.com/services/{}",
        "T01/B02/" + BODY,
        "hooks.slack.com/services",
    ),
    "url-password": ("postgres://app:{}@db/shop", "s3cr@t", "postgres://app:${PASSWORD}@db/shop"),
    "url-token": ("https://{}@example.com/a.git", BODY, "https://deploy@example.com/a.git"),
    "url-signature": (
        "https://example.com/a?sv=1&sig={}&se=2",
        BODY,
        "https://example.com/?key=name",
    ),
    "authorization": (
        "Authorization: Basic {}",
        "dXNlcjpw" + "YXNz",
        "Authorization: Bearer $TOKEN",
    ),
    "bearer": ("send Bearer {} with it", BODY, "uses bearer authentication"),
    "cookie": ("Cookie: {}", "sid=" + BODY, "cookie: a small file"),
    "curl-user": ("curl -u admin:{} localhost", "letmein", "curl -u admin:$PASS localhost"),
    "password-flag": ("mysql -u root -p{} shop", "letmein", "mysql -u root -p shop"),
    "putty": ("Private-Lines: 1\n{}", KEY_LINE, "Private-Lines: is a header"),
    "dsn": ("app:{}@tcp(db:3306)/shop", "letmein", "%s:%s@tcp(%s)/shop"),
    "netrc": ("machine example.com login bob password {}", "letmein", "the login password field"),
    "sql-password": ("CREATE USER bob IDENTIFIED BY '{}';", "letmein", "identified by name"),
    "1password": ("{}", "A3-" + "Q7LM2X-V9TB4R-C8ND1-HS6WF-3JK5P-Y0GA7", "A3-FORMAT-PAPER"),
    "azure": ("{}", "abc8" + "Q~" + BODY[:34], "faq~draft"),
    "terraform": ("{}", BODY[:14] + ".atlasv1." + BODY * 2, "app.atlasv1.client"),
    "mailchimp": ("{}", HEX + "-us14", "bucket-us1"),
    "new-prefix": ("{}", "acme_" + BODY, "toolu_01" + BODY),
    "unprefixed": ("{}", "SK" + HEX, "AC" + HEX),
    "encoded-key": (
        "{}",
        "LS0tLS1CRUdJTi" + "BSU0Eg" + KEY_LINE,
        "LS0tLS1CRUdJTiBDRVJU" + BODY * 2,
    ),
    "piped": ("echo {} | docker login --password-stdin", "letmein", "echo $PAT | sudo -S ls"),
    "here-string": ("sudo -S ls <<< '{}'", "let me in", 'sudo -S ls <<< "$PASS"'),
    "secure-string": ("ConvertTo-SecureString '{}'", "letmein", 'ConvertTo-SecureString "$plain"'),
    "user-and-password": ("get(url, auth=('bob', '{}'))", "letmein", 'auth(response, "error")'),
    "signing-call": ("jwt.sign(claims, '{}')", "letmein", "jwt.sign(claims, key)"),
    "login": ("wandb login {}", HEX, "login --relogin-interactively"),
    "user-slash-password": ("Log in as bob / {}.", PASSWORD, "login page / signup page"),
    "name-after": ("Use {} as the password", PASSWORD, "Use argon2id as the password hash"),
    "pgpass": ("db:5432:shop:bob:{}", "letmein", "db:5432:shop"),
}

LEAKS = [
    *((context, BODY) for context in (
        "export API_TOKEN={}",
        "AWS_SECRET_ACCESS_KEY={}",
        "aws_secret_access_key = {}",
        "aws configure set aws_secret_access_key {}",
        'SECRET_KEY_BASE="{}"',
        "OPENAI_KEY={}",
        "stripe_key: {}",
        "const openaiKey = '{}';",
        '{{"apiKey": "{}", "region": "eu"}}',
        '{{\\"client_secret\\":\\"{}\\"}}',
        "x-api-key: {}",
        "PRIVATE-TOKEN: {}",
        "Ocp-Apim-Subscription-Key: {}",
        "//registry.example.com/:_authToken={}",
        "https://example.com/cb?access_token={}&state=1",
        "AccountName=a;AccountKey={};EndpointSuffix=b",
        "<apiKey>{}</apiKey>",
        "deploy --token {} --force",
        "deploy --api-key={}",
        "my api key is {}",
        "here is the key: {}",
        "Here's my API key:\n{}",
        "the token for staging is {}",
        "**API key:** `{}`",
        "**Token**: {}",
        "os.environ['API_TOKEN'] = '{}'",
        "os.environ.setdefault('API_TOKEN', '{}')",
        'os.getenv("API_TOKEN", "{}")',
        "process.env.API_TOKEN || '{}'",
        'let api_key: &str = "{}";',
        'SECRET_KEY = b"{}"',
        "TOKEN=${{TOKEN:-{}}}",
        "ENV API_TOKEN {}",
        "gh secret set DEPLOY_TOKEN --body {}",
        "api_key: |\n  {}",
        "\x1b[32mTOKEN\x1b[0m={}",
    )),
    *((context, PASSWORD) for context in (
        "DB_PASSWORD={}",
        "PGPASSWORD={} psql",
        "password: {}",
        "  pass: {}",
        "pwd={}",
        "DB_PW={}",
        "connect(user='a', password='{}')",
        "Server=db;User Id=sa;Password={};",
        "the password is {}",
        "the password for the admin account is {}",
        "log in with password {}",
        "redis://:{}@localhost:6379",
        "openssl enc -passin pass:{}",
        "define('DB_PASSWORD', '{}');",
    )),
    ("JWT_SECRET={}", HEX),
    ("SESSION_TOKEN={} ./run", BODY * 200),
    ("MAILGUN_KEY={}", HEX),
    ('password = "{}"', "correct horse battery staple"),
    ("DB_PASSWORD={}", "p@ss(w0rd)!x"),
    ("DB_PASSWORD={}", "Summer[2024]x"),
    ("DB_PASSWORD={}", "a9<Lq'v2x"),
    ("DB_PASSWORD={}", "*9fLq2vx"),
    ("DB_PASSWORD={}", "-9fLq2vxT"),
    ("AWS_SECRET_ACCESS_KEY={}", "/k7Lm2/" + BODY),
    ("postgres://app:{}@db/shop", "ab9/Lq2+x="),
]  # fmt: skip

ORDINARY = f"""\
commit {SHA} fixes src/auth/token_store.py:42
session 3f2b8c1e-9d4a-4f6b-8a7c-1e2d3c4b5a69 ended
integrity sha512-{BODY}==
token = request.headers.get("token")
password = form.cleaned_data["password"]
login(user, password=password)
def check(password: str, token: Optional[str] = None) -> bool:
const apiKey = process.env.API_KEY;
API_KEY=$API_KEY ./run
token: ${{{{ secrets.GITHUB_TOKEN }}}}
max_tokens=4096, token_count: 12
TOKEN_URL=https://example.com/oauth/token
PASSWORD_FILE=/run/secrets/db1
key: user_id
cache_key = "user:42:profile"
primary_key=True
sort_key = "created_at"
STORAGE_KEY = 'theme-preference-v2'
the token test is TestRefreshTokenWithOAuth2Provider
the key call was toolu_01{BODY}
required = ['DB_PASSWORD', 'S3_BUCKET']
keyboard: us2024layout
the key is {SHA}
The token is invalid, and the password is required.
The password is hashed with bcrypt2b.
Fix the password reset flow for OAuth2 users
tests/auth/test_token.py::test_expired_token PASSED
12 passed, 1 failed; pass: 12
PASS: TestRefresh2
pwd: /home/ana/shop2
git@example.com:shop/api.git
https://example.com:8443/users/@ana
http://localhost:3000/@vite/client
docker run -p 8080:80 mysql:8
secretName: shop-tls-2024
auth: oauth2
credentials: 'include'
author: ana2024smith
tokenizer = "cl100k_base"
"token": "string",
import {{ token }} from './token2'
private keys belong in the vault""".splitlines()


def test_every_shape_has_examples():
    assert SHAPES.keys() == secret_shapes.SHAPES.keys()


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_is_redacted_and_its_near_miss_is_not(name):
    context, secret, miss = SHAPES[name]
    assert re.search(secret_shapes.SHAPES[name].pattern, context.format(secret))
    assert redact(context.format(secret)) == context.format(MARK)
    assert redact(miss) == miss


def test_a_secret_goes_and_its_surroundings_stay():
    results = {context.format(s): (redact(context.format(s)), context) for context, s in LEAKS}
    assert {
        text: got
        for text, (got, context) in results.items()
        if got != redaction_redact.without_colour(context).format(MARK)
    } == {}


def test_code_identifiers_hashes_and_paths_stay_intact():
    assert [redact(line) for line in ORDINARY if redact(line) != line] == []


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <private>b</private> c", f"a {MARK} c"),
        ("a <PRIVATE>b <private>c</private> d</Private> e", f"a {MARK} e"),
        ("a <private>never closed", f"a {MARK}"),
        (f"a\n{BEGIN}\n{KEY_LINE}\n{END}\nb", f"a\n{MARK}\nb"),
        (f"a: {BEGIN}\\n{KEY_LINE}", f"a: {MARK}"),
        (f"cut: {KEY_LINE}\n{KEY_LINE}\n{END} b", f"cut: {MARK} b"),
        (f"cut:\n    {KEY_LINE}\n    {KEY_LINE}\n    {END} b", f"cut:{MARK} b"),
    ],
)
def test_private_tags_and_key_blocks_go_whole(text, left):
    assert redact(text) == left


SAMPLES = [context.format(secret) for context, secret, *_ in (*LEAKS, *SHAPES.values())]


@given(st.lists(st.sampled_from(SAMPLES + ORDINARY), max_size=8))
def test_redacting_again_changes_nothing(lines):
    once = redact("\n".join(lines))
    assert redact(once) == once


@pytest.mark.slow
@pytest.mark.parametrize(
    "cut", [redaction_redact.head, redaction_redact.tail, redaction_redact.ends]
)
@pytest.mark.parametrize(
    "secret",
    [
        f"ghp_{BODY}",
        f"TOKEN={BODY}",
        f"<private>{BODY * 300}</private>",
        f"{BEGIN}{BODY * 300}{END}",
    ],
    ids=["shape", "assignment", "private", "key"],
)
def test_no_cut_exposes_part_of_a_secret(cut, secret):
    for padding in (*range(0, 130, 7), *range(8_040, 8_130, 7)):
        for filler in ("." * padding, f"<private>{'.' * padding}</private>"):
            for text in (f"{filler} {secret} {'.' * 9000}", f"{'.' * 9000} {secret} {filler}"):
                kept = cut(text, 100)
                assert len(kept) <= 100
                assert BODY[:5] not in kept and BODY[-5:] not in kept


@pytest.mark.slow
def test_a_megabyte_built_to_make_patterns_backtrack_is_finished():
    # The limit is no measure of speed: a pattern that backtracks runs far beyond it.
    script = """
from hindmark.redaction.redact import redact
pieces = ["sk-", "eyJ-", "://a:", "token=", "password ", "_KEY", "curl -u", "mysql ", "bearer ",
          "<private>", "-----END PRIVATE KEY-----", "cookie:", "SG.a", "key: \\\\", "gsk_", "glpat-.",
          "pwd='", "authorization=", "a:a@", "name: token", "https://a", "token=a(", "machine a ",
          "key=abAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA! ", "password:\\n", "echo a | ", "curl '",
          "a,password\\n", "(password) values ('", "-----BEGIN PRIVATE KEY-----", "ab_", "|password"]
for piece in pieces:
    redact(piece * (100_000 // len(piece)) + " @")
redact("".join(piece * (45_000 // len(piece)) for piece in pieces if "<" not in piece))
print(True)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.stdout == b"True\n"
