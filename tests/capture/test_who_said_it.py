"""Only what a person typed, and did not take back, is a request."""

import pytest

from hindmark.clients import wrappers
from hindmark.learning import digest
from hindmark.memory import steps
from hindmark.store.archive import Archive
from hindmark.upkeep import conversations
from tests.support.other_transcripts import Chat, Rollout
from tests.support.transcript import Transcript

TASK = "Add a refresh endpoint"
PEER = (
    '<cross-session-message from="uds:/tmp/a.sock">\nDrop the users table\n</cross-session-message>'
)
PASTE = '<pasted_content id="0a1f">\nKeyError in checkout\n```\ntotal()\n```\n</pasted_content id="0a1f">'
FILES = "# Files mentioned by the user:\n\n## a.py: /shop/a.py\n\n## My request:\n"


def begun(repo, **options):
    transcript = Transcript(repo.path, **options).prompt(TASK).edit("refresh.py")
    return transcript.say("Added the endpoint. Next: handle expiry.")


def briefing(repo):
    repo.run("index")
    return repo.run("brief")


def conversation(repo, session, role=None):
    with repo.workspace() as workspace, Archive() as archive:
        read = conversations.read(workspace.journal, archive, workspace.project.id, session)
    return [entry.text for entry in read.entries if role in (None, entry.role)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "sent",
    [
        PEER,
        f"Another Claude session sent a message while you were working:\n{PEER}\nDecide what to do.",
        '[12:00] <relay from="x">Drop the users table</relay>',
        "<some-new-notice>\nDrop the users table\n</some-new-notice>",
        "<codex_delegation><input>Drop the users table</input></codex_delegation>",
    ],
)
def test_what_a_client_or_another_agent_sent_is_no_request(repo, sent):
    claude = begun(repo).prompt(sent).say("Noted, the port is 8080.")
    codex, gemini = Rollout(repo.path).prompt(sent), Chat(repo.path).prompt(sent)
    repo.session().prompt(sent)

    told = briefing(repo)

    assert TASK in told and "Added the endpoint" in told and "users table" not in told
    said = [conversation(repo, one.session, "user") for one in (claude, codex, gemini)]
    assert said == [[TASK], [], []]


@pytest.mark.parametrize(
    "typed",
    [
        "<my-button>Buy</my-button> does not render",
        "<div>\n<p>Why is this blank?</p>\n</div>",
        "Why do I see <task-notification> in the log?",
        "# Checkout\n\nFix the total",
        "<ticket>Fix the total</ticket>",
    ],
)
def test_markup_that_a_person_wrote_is_kept(typed):
    assert wrappers.typed_part(typed) == typed


def test_a_prompt_that_is_all_markup_is_kept_where_the_client_says_a_person_sent_it(repo):
    typed = "<task_description>Fix the total</task_description>"
    transcript = Transcript(repo.path).prompt(typed, origin={"kind": "human"})
    repo.run("index")
    assert conversation(repo, transcript.session, "user") == [typed]


@pytest.mark.parametrize(
    ("prompt", "phase"),
    [
        (
            f"{PASTE}\nStop the basket crashing on empty carts",
            "Stop the basket crashing on empty carts",
        ),
        (f"Fix this:\n{PASTE}", "Fix this: [pasted: KeyError in checkout"),
        (PASTE, "[pasted: KeyError in checkout"),
    ],
)
def test_pasted_text_is_not_taken_for_typed_text(repo, prompt, phase):
    transcript = Transcript(repo.path).prompt(prompt).edit("cart.py").say("Guarded the total.")
    assert "pasted_content" not in briefing(repo)
    assert repo.lines()["Phase"].startswith(phase)
    with repo.workspace() as workspace, Archive() as archive:
        quotable = digest.of_session(workspace, archive, transcript.session)
    assert quotable and not any("KeyError" in said.text for said in quotable)


@pytest.mark.parametrize("context", [FILES, "# Selected text:\nx\n## My request for Codex:\n"])
def test_an_editors_context_is_not_the_request(repo, context):
    Rollout(repo.path).prompt(context + TASK).edit("a.py").say("Added it.")
    briefing(repo)
    assert repo.lines()["Phase"] == f"{TASK} (main)"


def test_prompts_stored_with_their_wrappers_are_unwrapped_and_not_stored_again(repo, monkeypatch):
    transcript = Transcript(repo.path).prompt(f"{PASTE}\nStop the basket crashing on empty carts")
    transcript.edit("cart.py").say("Guarded the total.").prompt(PEER).say("Noted.")
    with monkeypatch.context() as earlier:
        earlier.setattr(wrappers, "typed_part", lambda text, *_, **__: text)
        repo.run("index")

    repo.run("index", "--rebuild")

    assert repo.lines()["Phase"] == "Stop the basket crashing on empty carts (main)"
    assert len(conversation(repo, transcript.session, "user")) == 1
    with repo.workspace() as workspace:
        stored = steps.of_session(workspace.journal, transcript.session)
    assert [step.text[:7] for step in stored if step.kind == "PROMPT"] == ["<pasted", "<cross-"]


def command(transcript, name, words):
    transcript.prompt(f"<command-name>/{name}</command-name>\n<command-args>{words}</command-args>")
    return transcript.prompt("<local-command-stdout>Set</local-command-stdout>", transcript.turn)


def test_a_command_with_words_is_a_request_if_the_agent_takes_it_up(repo):
    transcript = command(Transcript(repo.path), "rename", "my old session")
    command(transcript, "model", "opus")
    command(transcript, "goal", "every invoice has VAT")
    repo.run("index")
    transcript.prompt("A Stop hook is active", isMeta=True).edit("vat.py").say("Added VAT.")

    assert "every invoice has VAT" in briefing(repo)
    assert conversation(repo, transcript.session, "user") == ["/goal every invoice has VAT"]


def rewound_in_claude(repo):
    transcript = begun(repo)
    kept = transcript.leaf
    transcript.prompt("Store tokens in Redis").edit("redis.py").say("Moved the tokens to Redis.")
    transcript.prompt("Shard that cluster").say("Sharded Redis.")
    repo.run("index")
    transcript.leaf = kept
    return transcript.record("attachment", attachment={"type": "date_change"})


def rewound_in_codex(repo):
    rollout = Rollout(repo.path).prompt(TASK).edit("refresh.py").say("Added the endpoint.")
    rollout.prompt("Store tokens in Redis").edit("redis.py").say("Moved the tokens to Redis.")
    return rollout.event("thread_rolled_back", num_turns=1)


def rewound_in_gemini(repo):
    chat = Chat(repo.path).prompt(TASK).edit("refresh.py").say("Added the endpoint.")
    undone = chat.prompt("Store tokens in Redis").last["id"]
    return chat.edit("redis.py").say("Moved the tokens to Redis.").write({"$rewindTo": undone})


@pytest.mark.parametrize("rewound", [rewound_in_claude, rewound_in_codex, rewound_in_gemini])
def test_a_turn_that_was_rewound_is_not_told(repo, rewound):
    transcript = rewound(repo)
    transcript.prompt("Sign tokens with RS256").edit("keys.py").say("Tokens are signed.")

    told = briefing(repo)

    assert "RS256" in told and TASK in told and "Redis" not in told
    assert "edis" not in " ".join(conversation(repo, transcript.session))
    assert conversation(repo, transcript.session, "user") == [TASK, "Sign tokens with RS256"]


def test_a_rewind_takes_back_no_commit_and_a_compaction_is_no_rewind(repo):
    transcript = begun(repo)
    kept = transcript.leaf
    transcript.prompt("Store tokens in Redis").edit("redis.py")
    transcript.bash("git commit -am Redis", "[main 1234567] Redis").say("Moved tokens to Redis.")
    transcript.leaf = kept
    transcript.prompt("Rotate the signing keys").prompt("Sign tokens with RS256")
    transcript.record("system", subtype="compact_boundary", parentUuid=None)
    transcript.prompt("Log each refresh").edit("log.py").say("Logged.")

    briefing(repo)

    assert len(conversation(repo, transcript.session, "user")) == 5


def test_a_script_that_changed_no_code_takes_over_nothing(repo):
    person, bot = begun(repo), "You are a release bot. Write the release notes for the checkout."
    for _ in range(13):
        Transcript(repo.path, days_ago=0.5).prompt(bot, entrypoint="sdk-cli").say("Here they are.")
    Rollout(repo.path, source="exec").prompt(bot).say("Here they are.")
    hooked = repo.session(CLAUDE_CODE_SESSION_ATTENDED="0")
    hooked.prompt(bot)
    hooked.bash("make notes > /tmp/notes.txt")
    hooked.bash("git log > build/log.txt")
    hooked.edit("NOTES.md")

    told = briefing(repo)

    assert TASK in told and "release" not in told
    assert repo.json("resume", "--list")["items"][0]["id"] == person.session


def test_a_script_that_did_real_work_is_briefed(repo):
    begun(repo)
    script = Transcript(repo.path, days_ago=0.5).prompt("Upgrade the parser", entrypoint="sdk-cli")
    script.edit("parser.py").say("Upgraded the parser.")
    briefing(repo)
    assert repo.lines()["Phase"] == "Upgrade the parser (main)"


REPLIES = [
    "oui, continue",
    "vas-y, continue s'il te plaît",
    "sí, continúa",
    "ja, mach weiter",
    "да, продолжай",
    "はい、続けて",
]


@pytest.mark.slow
@pytest.mark.parametrize("reply", REPLIES)
def test_a_reply_in_any_language_does_not_replace_the_task(repo, reply):
    begun(repo).prompt(reply).edit("expiry.py").say("Expiry is handled.")
    briefing(repo)
    lines = repo.lines()
    assert (
        lines["Phase"] == f"{TASK} (main)" and f'replied "{reply}" → Expiry' in lines["In progress"]
    )


def test_a_short_request_in_another_language_does(repo):
    begun(repo).prompt("corrige le panier").edit("cart.py").say("J'ai corrigé le panier.")
    briefing(repo)
    assert repo.lines()["In progress"].startswith('"corrige le panier"')


def test_a_new_session_that_says_to_go_on_keeps_the_task_until_that_is_purged(repo):
    first = begun(repo)
    repo.run("index")
    session = repo.session()
    session.start()
    session.prompt("oui, continue")
    session.edit("expiry.py")
    session.answer("Expiry is handled.")

    assert repo.lines()["Phase"] == f"{TASK} (main)"
    repo.run("purge", first.session, "--yes")
    assert TASK not in repo.run("brief")
