import json
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.recall import call_tool, found, offered
from tests.support.transcript import Transcript


def test_a_session_hit_says_when_where_what_was_asked_and_how_it_ended(shop):
    (hit,) = shop.json("search", "token refresh")["items"]

    assert (hit["id"], hit["kind"]) == ("token", "session")
    assert (hit["project"], hit["thread"]) == ("shop", "main")
    assert (datetime.now(UTC) - datetime.fromisoformat(hit["time"])).days == 8
    assert "two tabs" in hit["text"] and "with a mutex" in hit["text"]
    assert re.fullmatch(
        r"token · session · \w{3} [-\d]{10} \d\d:\d\d, 9 days ago · main\n"
        r"Asked +The token refresh fails when two tabs renew the JWT at once\n"
        r"Ended +Fixed the token refresh race with a mutex around renewSession\.?\n\n",
        shop.run("search", "token", "refresh"),
    )


def test_a_session_that_ended_badly_says_so(repo):
    session = Transcript(repo.path).prompt("Fix the parser's handling of tabs").edit("parser.py")
    session.bash("pytest", "2 failed, 3 passed in 0.1s", status=1).say("I changed the lexer.")
    assert "tests failing" in repo.json("search", "parser")["items"][0]["ended"]


def test_prose_subagents_files_and_commands_are_all_searched(repo, tmp_path):
    parent = Transcript(repo.path, "s1").prompt("Survey the aardvark").edit("src/ledger/posting.py")
    parent.bash("alembic upgrade head").say("The zebra is done.")
    agent = Transcript(tmp_path, "s1", days_ago=0.9)
    agent.folder, agent.path = (
        parent.folder,
        parent.path.with_suffix("") / "subagents/agent-a.jsonl",
    )
    agent.path.parent.mkdir(parents=True)
    agent.prompt("Look", isSidechain=True).say("One quokka", isSidechain=True, agentId="a")

    for query in ("aardvark", "zebra", "quokka", "src/ledger/posting.py", "posting.py", "alembic"):
        assert found(repo, query) == ["s1"], query


def test_what_was_just_said_or_remembered_is_found_with_no_catch_up(repo):
    session = repo.session()
    session.prompt("Rotate the kerberos keytab")
    memory = repo.remember("The kerberos realm is upper case")
    assert set(found(repo, "kerberos")) == {session.id, memory}

    repo.run("forget", memory)
    assert found(repo, "kerberos") == [session.id]
    repo.run("restore", memory)
    assert set(found(repo, "kerberos")) == {session.id, memory}


def test_a_file_of_the_clients_memory_is_a_note_of_the_thread_that_wrote_it(repo):
    repo.git("checkout", "-qb", "feat/queue")
    repo.commit("Start the queue")
    writer = Transcript(repo.path, "writer", branch="feat/queue").prompt("Note that").say("Noted.")
    note = writer.path.parent / "memory/queue.md"
    note.parent.mkdir()
    note.write_text("---\noriginSessionId: writer\n---\nRabbitMQ prefetch stays at one.\n")
    repo.run("index")
    prompt = "Raise the RabbitMQ prefetch"

    (hit,) = repo.json("search", "prefetch")["items"]
    assert (hit["kind"], hit["thread"], hit["path"]) == ("note", "feat/queue", str(note))
    assert "stays at one" in repo.run("show", hit["id"][:8])
    assert "stays at one" in repo.session().prompt(prompt)
    repo.git("checkout", "-q", "main")
    assert repo.session().prompt(prompt) == ""
    note.unlink()
    assert found(repo, "prefetch", "--kind", "note") == []


def test_filters_for_kind_thread_and_date(shop):
    shop.git("checkout", "-qb", "feat/mail")
    lesson = shop.remember("The newsletter token expires daily", "--kind", "lesson")
    week_ago = (datetime.now(UTC) - timedelta(days=7)).date()

    def filtered(*options):
        return set(found(shop, "token newsletter", *options))

    assert filtered() == {"token", "newsletter", lesson}
    assert filtered("--kind", "session") == filtered("--thread", "main") == {"token", "newsletter"}
    assert filtered("--kind", "lesson") == filtered("--thread", "feat/mail") == {lesson}
    assert filtered("--kind", "decision") == set()
    assert filtered("--since", week_ago) == filtered("--since", "7d") == {"newsletter", lesson}
    assert filtered("--since", f"{week_ago} 14:00") == {"newsletter", lesson}
    assert filtered("--until", week_ago) == {"token"}
    assert shop.json("search", "token newsletter", "--limit", "1")["omitted"] == 2
    said = call_tool(shop, "recall", query="token newsletter", kind="session", since="7d")
    assert offered(said) == ["newslett"] and "expires" not in said
    assert offered(call_tool(shop, "recall", query="token", thread="feat/mail")) == []


def test_a_date_filter_is_about_when_the_words_were_said(repo):
    session = Transcript(repo.path, "long", days_ago=20).prompt("Tune the quokka").say("Tuned.")
    session.time += timedelta(days=19)
    session.prompt("Now the wombat").say("Done.")

    assert (
        found(repo, "wombat", "--since", "7d") == found(repo, "quokka", "--until", "7d") == ["long"]
    )
    assert found(repo, "quokka", "--since", "7d") == found(repo, "wombat", "--until", "7d") == []


@pytest.mark.parametrize(
    ("option", "value"),
    [("--kind", "poem"), ("--since", "whenever"), ("--until", "2026-02-31"), ("--thread", "nope")],
)
def test_a_bad_filter_is_an_error_that_names_it(repo, option, value):
    output = repo.attempt("search", "token", option, value)
    assert output.status and value in output.err


def test_dates_in_the_wrong_order_are_an_error(repo):
    output = repo.attempt("search", "token", "--since", "yesterday", "--until", "7d")
    assert output.status and "'yesterday' is after '7d'" in output.err


def test_other_projects_are_searched_only_on_request(shop, other):
    Transcript(other.path, "there").prompt("Rotate the forklift token").say("Rotated.")

    assert found(shop, "token") == ["token"]
    (hit,) = shop.json("search", "forklift", "--all-projects")["items"]
    assert (hit["id"], hit["project"]) == ("there", "depot")
    assert "Rotated." in shop.run("show", "there")


def test_a_session_outlives_its_transcript_and_the_index(shop):
    shutil.rmtree(shop.transcripts["token"].path.parent)
    shop.run("index", "--rebuild")

    assert found(shop, "mutex") == ["token"]
    assert "with a mutex around renewSession" in shop.run("show", "token")
    assert "with a mutex around renewSession" in call_tool(shop, "recall", id="token")


def test_a_growing_transcript_is_read_from_where_it_was(shop):
    shop.transcripts["token"].prompt("Also log the clock skew").say("Skew is logged.")
    assert shop.run("index").endswith(": 2 new steps\n")
    assert found(shop, "skew") == found(shop, "mutex") == ["token"]
    assert shop.run("index").endswith(": 0 new steps\n")


def test_a_forked_or_moved_transcript_is_indexed_once(shop):
    original = shop.transcripts["token"].path
    fork = Transcript(shop.path, "fork", days_ago=0.5)
    for record in map(json.loads, original.read_text().splitlines()):
        fork.raw(json.dumps(record | {"sessionId": "fork", "promptId": "new"}).encode() + b"\n")
    fork.prompt("Try a semaphore")
    moved = original.parent.with_name("-somewhere-else") / original.name
    moved.parent.mkdir()
    original.rename(moved)
    shop.run("index")

    assert found(shop, "mutex", "--all-projects") == ["token"]
    assert found(shop, "semaphore") == ["fork"]
    assert len(shop.json("show", "token")["turns"]) == 1


def test_a_purged_session_does_not_come_back(shop):
    shop.run("purge", "token", "--yes")
    assert found(shop, "mutex") == []

    shop.transcripts["token"].prompt("More on the mutex")
    shop.run("index", "--rebuild")
    assert found(shop, "mutex") == [] and found(shop, "Postmark") == ["newsletter"]
    assert shop.session().prompt("How did we fix the token refresh?") == ""
    assert shop.attempt("show", "token").status


SPELLINGS = {
    "Call getUserProfile first": ["getUserProfile", "user profile", "get_user_profile", "profile"],
    "Lower max_retry_count": ["max_retry_count", "retry", "maxRetryCount", "retries"],
    "See lib/oauth/pkce.go:42": ["lib/oauth/pkce.go", "pkce.go", "oauth", "oaut", "(pkce.go:42)"],
    "Closes PROJ-1234 and #987": ["PROJ-1234", "proj-1234", "#987"],
    "The deploy broke, so we rewrote it": ["break", "rewrite"],
    "Port it to C++ and C#": ["c++", "C#"],
    "Pass --force-with-lease": ["--force-with-lease"],
    "The café's résumé in Zürich": ["cafe", "RÉSUMÉ", "zurich", "cafe\u0301"],
    "Исправь ошибку авторизации": ["ошибка", "АВТОРИЗАЦИЯ", "исправь"],
    "修复数据库连接的缓存问题": ["缓存", "数据库", "缓存问题", "库"],
    "認証トークンの更新を修正": ["認証", "トークン", "ﾄｰｸﾝ", "更新"],
    "데이터베이스를 고쳐줘": ["데이터베이스"],
    "Prefer ?? over => here 🚀": ["??", "=>", "🚀"],
    "Say NOT NEAR AND OR": ["NOT NEAR", "AND"],
}


@pytest.mark.slow
def test_any_spelling_finds_its_text_first(repo):
    for number, said in enumerate(SPELLINGS):
        Transcript(repo.path, f"s{number}").prompt(said)
    Transcript(repo.path, "decoy").prompt("Closes PROJ-9 in C for user 12345, 问候 数学")

    for number, queries in enumerate(SPELLINGS.values()):
        for query in queries:
            assert found(repo, query)[:1] == [f"s{number}"], query


def test_a_quoted_phrase_must_be_there_in_order(repo):
    Transcript(repo.path, "apart").prompt("The pool lost its connection")
    Transcript(repo.path, "together").prompt("Size the connection pool")

    assert set(found(repo, "connection pool")) == {"apart", "together"}
    assert found(repo, '"connection pool"') == found(repo, "“connection pool”") == ["together"]
    assert found(repo, '"pool connection"') == []


def test_a_slip_of_the_finger_is_forgiven(shop):
    assert found(shop, "swiss newslteter")[:2] in (
        ["newsletter", "invoice"],
        ["invoice", "newsletter"],
    )


@pytest.mark.slow
def test_no_punctuation_is_syntax(shop):
    @settings(max_examples=30)
    @given(st.text("\"'*^:(){}[]+-\\%_;$#.,\0\udcff é漢", max_size=8))
    def check(noise):
        assert "token" in found(shop, f"x{noise} mutex race")

    check()


def test_a_date_in_a_search_ranks_and_alone_lists(shop):
    Transcript(shop.path, "again", days_ago=3).prompt("The token again").say("Looked.")

    assert found(shop, "token refresh") == ["token", "again"]
    assert found(shop, "token 3 days ago") == ["again", "token"]
    assert set(found(shop, "3 days ago")) == {"again", "thumbnail"}
