"""Each way of putting a value beside a name, with each kind of value. All values are invented."""

import random
import string

import pytest

from hindmark.redaction.redact import MARK, describe_cuts, redact
from tests.redaction.test_redact import BEGIN, BODY, END, HEX, KEY_LINE, SHA


def forms(text):
    """One form a line, with § for the value and ⏎ for a line break."""
    return [line.strip().replace("⏎", "\n") for line in text.strip().splitlines()]


def wrong(templates, values):
    return {
        said: redact(said)
        for form in templates
        for value in values
        if redact(said := form.replace("§", value)) != form.replace("§", MARK)
    }


QUOTED = forms(r"""
    DB_PASSWORD='§'
    export DB_PASS="§"
    $env:DB_PASSWORD = '§'
    define('DB_PASSWORD', '§');
    System.setProperty("db.password", "§");
    os.Setenv("DB_PASSWORD", "§")
    os.environ.get("DB_PASSWORD", default="§")
    'password' => '§',
    password: Optional[str] = "§"
    var password string = "§"
    char password[] = "§";
    let password = String::from("§");
    password = SecretStr("§")
    password <- "§"
    dataSource.setPassword("§");
    #define WIFI_PASSWORD "§"
    storePassword '§'
    SET PASSWORD FOR 'bob'@'%' = '§';
    gh secret set DEPLOY --body '§'
    if (password === "§") {
    process.env.DB_PASSWORD || '§'
    {\"password\": \"§\"}
    {&quot;password&quot;:&quot;§&quot;}
    password = '''§'''
    password =⏎    "§"
    <add key="DbPassword" value="§" />
    {"name": "DB_PASSWORD", "value": "§"}
    variable "db_password" {⏎  type = string⏎  default = "§"⏎}
    CREATE USER bob WITH PASSWORD '§';
    az keyvault secret set --name db-password --value '§'
    printf '%s' '§' | docker login -u bob --password-stdin
    mysql -h db \⏎  -u root \⏎  -p'§'
    curl -s \⏎  -d '{⏎ "a": 1⏎}' \⏎  -u 'bob:§' localhost
    the password is “§”
    Passwort: „§“
""")
BARE = forms(r"""
    DB_PASSWORD=§
    docker run -e POSTGRES_PASSWORD=§ postgres
    docker run -e "POSTGRES_PASSWORD=§" postgres
    DB_PASSWORD ?= §
    ENV DB_PASSWORD §
    set -gx DB_PASSWORD §
    requirepass §
    spring.datasource.password=§
    db:⏎  password: §⏎  port: 1
    password: |⏎  §⏎user: bob
    password: >-⏎    §
    - name: DB_PASSWORD⏎  value: §
    password:⏎  §
    <password>§</password>
    <key>Password</key>⏎<string>§</string>
    keytool -storepass § -list
    deploy --password § --force
    deploy --db-password \⏎  § --force
    echo § | docker login --password-stdin
    curl localhost \⏎  -u bob:§
    user=bob&password=§&next=1
    Server=db;Pwd=§;Database=shop
    contraseña: §
    mot de passe : §
    пароль: §
    密码：§
""")
PROSE = forms("""
    The password for the staging database is §.
    I changed the password to § yesterday
    Password:⏎§
    | Password | § |
    la contraseña es §
    das Passwort lautet §
    le mot de passe est §
    a senha do banco é §
    пароль от базы — §
    数据库密码是§，请保密
    パスワードは§です
    비밀번호는 §입니다
""")
KEYS = forms("""
    openai_key = "§"
    mapsKey: '§',
    weather.key=§
    X-Algolia-Key: §
    API key:⏎§
    API key:⏎⏎```⏎§⏎```
    Here is the token for the staging cluster:⏎⏎    §
    my key is §
    client_secret: §
    AUTH_SALT=§
    la clave de API es §
    APIキー：§
    токен: §
""")
PUNCTUATED = [
    "k9jm(hG1",
    "$Tr5Yq",
    "{x7Lp2q",
    "[9aQz!k",
    "%7gTq2x",
    "(Lm4vx9",
    "a8#Kq&z1",
    "/9xLq2T",
]


def test_a_quoted_password_goes_whatever_it_looks_like():
    assert wrong(QUOTED, ["letters", "two words", "73915482", *PUNCTUATED]) == {}


def test_an_unquoted_password_goes_where_the_syntax_binds_it():
    assert wrong(BARE, ["letters", "73915482", *PUNCTUATED]) == {}


def test_a_shell_assignment_is_not_taken_for_code():
    assert wrong(["DB_PASSWORD=§"], ["Summer.Time", "red.fox.jumps", "Winter(24)x", "~k9=jm"]) == {}


def test_rarer_values_go_too():
    assert wrong(["password: ${DB_PASSWORD:-§}", "JWT_SECRET=§"], ["plugh"]) == {}
    assert wrong(["define('AUTH_SALT', '§');"], ["x#y zz(p|3k9@!x^ ~q"]) == {}
    assert wrong(['DB_PASSWORD="§"'], ["first\nsecond"]) == {}
    assert wrong(["DB_PASSWORD=§"], ["two\\ words"]) == {}
    assert wrong(["the password is §", "api_key=§", '"auth": "§"'], ["pässwörd1", "12345abc"]) == {}
    assert wrong(["use § here"], ["acme_" + HEX, "acme-" + BODY.lower(), "zx_" + BODY[:24]]) == {}


def test_a_password_in_prose_goes_in_many_languages():
    assert wrong(PROSE, ["hunter2Blue", "k9jm(hG1", "xKqTzLmP"]) == {}


def test_a_random_value_goes_even_under_a_vague_name():
    assert wrong(KEYS, [HEX, BODY, "acme_" + HEX, BODY.upper()]) == {}


def test_generated_passwords_go_whatever_their_punctuation():
    chance = random.Random(1)
    alphabet = string.ascii_letters + string.digits + "!@#$%^&*()[]{}<>-_+=.,:;?/|~"
    values = ["".join(chance.choices(alphabet, k=chance.randint(8, 20))) for _ in range(300)]
    values = [value for value in values if not value.startswith("${")]  # that is a variable
    for form in ("DB_PASSWORD={}", "DB_PASSWORD='{}'", "password: {}", '"password": "{}",'):
        shown = {value: redact(form.format(value)) for value in values}
        assert [v for v, got in shown.items() if v[:4] in got or v[-5:] in got] == []


@pytest.mark.parametrize(
    "said",
    [
        "password: correct horse battery staple",
        "password: |\n  first line\n  second line",
    ],
)
def test_a_password_of_several_words_goes_whole(said):
    assert redact(f"{said}\nport: 1").split() in (
        ["password:", MARK, "port:", "1"],
        ["password:", "|", MARK, "port:", "1"],
    )


MENTIONS = forms(f"""
    The file must start with {BEGIN} or the parser fails. Convert it first.
    It starts with {BEGIN} and ends with {END}, as in {SHA}.
    The last line is⏎{END}⏎and nothing else
    Check for `{BEGIN}`⏎Thanks
    We rejected the cookie: SameSite=None needs HTTPS
    Set the cookie: theme=dark and reload
    password_reset: enabled
    Private-Lines: 14 is what the parser reads next
    Authorization: Bearer authentication is required
    password:⏎  type: string
    password:⏎user: bob2024x
    DB_PASSWORD=⏎DB_HOST=db1
    Password: must be at least 8 characters
    The password is required. The password is hashed with Argon2id.
    The password was incorrect.
    "password": "Enter your password"
    passwordLabel = "Choose one"
    password = getpass("Password: ")
    password: z.string().min(8),
    password = os.environ["DB_PASSWORD"]
    DB_PASSWORD=$(cat /run/secrets/db)
    DB_PASSWORD="${{DB_PASSWORD}}"
    DB_PASSWORD=<your password>
    password: "{{{{ vault_db_password }}}}"
    pick(body, "password", "email")
    Pass --password to the command, or --token TOKEN
    cache_key = "{HEX}"
    Idempotency-Key: {HEX}
    public_key = "{BODY}"
    "session_id": "3f2b8c1e-9d4a-4f6b-8a7c-1e2d3c4b5a69"
    The token fix is in {SHA}
    input_tokens: 12345678
    bypass=true monkey=banana2024 compass: north2east
    docker run -u 1000:1000 curlimages/curl
    echo done | tee log
    branch feature-OAuth2RefreshTokenRotationHandler
    price_1{BODY[:23]}
    app-{HEX} and tmp_{HEX}
    ${{DB_PASSWORD:?missing}}
    Fix password validation - PROJ-1234
    The password fix is a1b2c3d
    password VARCHAR(255) NOT NULL,
    <label for="password">Choose one</label>
    The --password option prompts, or set DB_PASSWORD before running
    Todo: password: strength meter widget
    Authorization basic checks come first
    mysql shop < a.sql; find . -print0
    Settings(API_KEY=settings.api_key, DB_PASSWORD=os.getenv("X"))
""")


def test_a_mention_is_no_secret():
    assert {said: redact(said) for said in MENTIONS if redact(said) != said} == {}


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"{BEGIN}\n{KEY_LINE}\nAbC9==\n\nWhy does it fail?", f"{MARK}\n\nWhy does it fail?"),
        (f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{KEY_LINE} is cut", f"{MARK} is cut"),
        (f"web | {BEGIN}\nweb | {KEY_LINE}\nweb | {KEY_LINE}", f"web | {MARK}"),
        (f'"{BEGIN}\\n" +\n"{KEY_LINE}\\n" +\n"{END}";', f'"{MARK}";'),
        (f"Use {BEGIN} as in:\n{'word ' * 30}{BEGIN} {KEY_LINE} {END}.", None),
        (f"Set-Cookie: sid={HEX}; Path=/ is sent", f"Set-Cookie: {MARK}; Path=/ is sent"),
        ("Cookie: a=1; sid=abc123 was refused", f"Cookie: {MARK} was refused"),
    ],
)
def test_what_follows_a_secret_stays(text, left):
    assert redact(text) == (left or f"Use {BEGIN} as in:\n{'word ' * 30}{MARK}.")


def test_redacting_any_mix_of_forms_again_changes_nothing():
    chance, pool = random.Random(2), QUOTED + BARE + PROSE + KEYS + MENTIONS
    for _ in range(500):
        parts = [
            form.replace("§", chance.choice([*PUNCTUATED, HEX])) for form in chance.sample(pool, 4)
        ]
        once = redact(chance.choice(" \n").join(part[chance.randrange(4) :] for part in parts))
        assert redact(once) == once


def test_only_an_unclosed_private_tag_is_described_as_a_cut():
    assert describe_cuts("a <private>b</private>", "a", None) == []
    assert describe_cuts("<private>a</private> <Private> route")[0].startswith(
        "`<Private>` and the 5 characters after it were cut"
    )
