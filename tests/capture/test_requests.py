import pytest

from hindmark.capture import requests
from hindmark.capture.requests import BARE, CHORE, QUESTION, REQUEST

PROMPTS = {
    BARE: [
        "do both please",
        "yes",
        "ok, go ahead",
        "let's do 2",
        "thanks, looks good",
        "3",
        "continue",
        "👍",
    ],
    CHORE: [
        "commit this, push, open a draft PR",
        "please fix the lint errors",
        "can you review PR 12?",
        "merge main into this branch and resolve the conflicts",
        "run the tests",
        "check origin/main",
        "Commit and push the refresh endpoint work",
    ],
    QUESTION: [
        "why is the cache cold after a deploy?",
        'what does "count=1" do?',
        "Can you explain the retry loop",
    ],
    REQUEST: [
        "Add a refresh endpoint",
        "fix pagination",
        "can you bump node in all the right places to 22",
        "look at the last commit and add a test for it",
        "Add a merge strategy option to the CSV importer",
        "把缓存迁移到集群",
        "Zwischenspeicher beim Abmelden leeren",
        "Why is it slow? Please add an index on orders.",
        "Implement the following plan:\n\n# Lint on commit",
    ],
}


@pytest.mark.parametrize(
    ("kind", "prompt"), [(k, p) for k, found in PROMPTS.items() for p in found]
)
def test_prompts_are_classified(kind, prompt):
    assert requests.classify(prompt) == kind


@pytest.mark.parametrize(
    ("plan", "title"),
    [
        ("# Plan: Move auth to JWT\n\n## Context\nSessions are sticky.", "Move auth to JWT"),
        ("## Context\n\nSessions are sticky. Drop them.", "Sessions are sticky"),
        ("# Key rotation - Implementation Plan", "Key rotation"),
    ],
)
def test_a_plans_title(plan, title):
    assert requests.plan_title(plan) == title


def test_a_gist_keeps_the_request_that_follows_a_paste():
    prompt = (
        "The import job died:\n```\nTraceback\n```\n"
        + "row 9 is odd\n" * 40
        + "Can you skip empty rows?"
    )

    gist = requests.gist(prompt)

    assert gist.startswith("The import job died:")
    assert gist.endswith("Can you skip empty rows?")
    assert len(gist) <= 200


def test_a_gist_shortens_only_whole_paths():
    assert requests.gist("Run /home/dev/app/x.sh as ${ROOT}/app/bin/x.sh") == (
        "Run x.sh as ${ROOT}/app/bin/x.sh"
    )
