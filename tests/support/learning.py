"""A session with a correction in it, and what a model would make of that."""

from tests.support.model import item
from tests.support.transcript import Transcript

QUOTE = "we install packages with pnpm here, never npm"
LESSON = "Install packages with pnpm, never with npm"
PNPM = item(LESSON, QUOTE, why="npm rewrites the lockfile", when=["add the zod package"])


def corrected(repo, days_ago=3, **options):
    transcript = Transcript(repo.path, days_ago=days_ago, **options)
    transcript.prompt("Add a date picker to the checkout form").say(
        "I will run npm install for it."
    )
    return transcript.prompt(f"No, {QUOTE}.").say("Added the picker with pnpm.")


def said(repo, words, days_ago=1, **options):
    transcript = Transcript(repo.path, days_ago=days_ago, **options)
    return transcript.prompt("Rework the invoice totals").say("Done.").prompt(words).say("Agreed.")


def learned(repo, *options):
    return repo.json("learn", "--yes", *options)["items"]
