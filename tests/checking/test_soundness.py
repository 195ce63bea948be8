"""A seeded slice of `benchmarks/soundness.py`."""

import runpy

from derive.checking.checker import decide


def test_no_generated_claim_gets_a_wrong_verdict(root):
    known_claims = runpy.run_path(str(root / "benchmarks" / "known_claims.py"))["known_claims"]
    verdicts = [(each, decide(each.claim, 1, repair=False).verdict) for each in known_claims(54)]
    assert [str(each) for each, verdict in verdicts if each.is_wrong(verdict)] == []
    assert sum(verdict is each.right for each, verdict in verdicts) >= 40
