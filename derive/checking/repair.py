"""A proved claim that is one small change away from a refuted one."""

from derive.checking.result import Result, Witness
from derive.language.claim import Claim


def repaired(claim: Claim, witness: Witness, seconds: float) -> Result | None:
    return None
