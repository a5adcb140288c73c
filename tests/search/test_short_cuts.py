"""What spares a hook work must not change what it finds."""

import itertools
import random
from pathlib import Path

import pytest

from hindmark.dead_ends import proposals, sentence_match
from hindmark.dead_ends import rejection as dead_ends_rejection
from hindmark.search.candidates import Tolerance

PAIRS = Path(__file__).parents[2] / "bench" / "data" / "dead_ends_tuned_on.txt"


def test_a_text_that_echoes_an_idea_always_has_what_the_idea_needs():
    blocks = [block.strip().splitlines() for block in PAIRS.read_text().split("\n\n")[1:]]
    echoed = spared = 0
    for (rejection, *prompts), (_, *others) in itertools.pairwise(blocks):
        idea = dead_ends_rejection.parse(*rejection.split("|", 1))
        for prompt in prompts + others:
            sentences = proposals.read(prompt[2:], is_plan=False)
            forms = {form for sentence in sentences for word in sentence for form in word.forms}
            if sentence_match.strongest(idea, sentences, False, 100):
                echoed += 1
                assert proposals.has_any(
                    sentence_match.needs(idea), proposals.with_clipped(forms)
                ), prompt
            else:
                spared += not proposals.has_any(
                    sentence_match.needs(idea), proposals.with_clipped(forms)
                )

    assert echoed > 20 and spared > 50


@pytest.mark.parametrize("seed", range(30))
def test_postings_are_given_up_only_when_no_passage_could_do(seed):
    rng = random.Random(seed)
    values = {term: rng.choice([0, 0.25, rng.random()]) for term in "abcdef"}
    postings = {term: rng.sample(range(12), rng.randrange(9)) for term in values}
    spare = rng.random() * sum(values.values()) * 0.7
    lacking = {p: sum(values[t] for t in values if p not in postings[t]) for p in range(12)}

    tolerance = Tolerance(spare, values)
    is_hopeful = all(tolerance.narrow(term, passages) for term, passages in postings.items())

    wanted = [passage for passage in lacking if lacking[passage] <= spare]
    assert (list(filter(tolerance.admits, lacking)), is_hopeful) == (wanted, bool(wanted))
