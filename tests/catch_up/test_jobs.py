"""A job that fails stops no other."""

import pytest

from hindmark.catch_up import jobs
from hindmark.store import ledger
from tests.support.transcript import Transcript
from tests.support.world import faults


@pytest.mark.parametrize("failing", ["checking the ledger", "mining", "taking a snapshot"])
def test_a_job_that_fails_is_named_and_the_others_still_run(repo, monkeypatch, failing):
    Transcript(repo.path).prompt("Add a coupon field to the basket").say("Added.")
    monkeypatch.setitem(jobs.JOBS, failing, lambda _: 1 / 0)

    done = repo.attempt("index")

    assert (done.status, done.err) == (1, f"error: shop: {failing}: division by zero\n")
    assert [fault["during"] for fault in faults()] == [f"catch-up, {failing}"]
    with repo.workspace() as workspace:
        assert workspace.journal.last_seq() and not ledger.unsealed(workspace.journal)
    assert "Add a coupon field" in repo.session().prompt("Did we add the coupon field earlier?")
