"""Steps that several of the proofs share. X is the loss less its mean, and h is a density."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from derive.checking.checker import decide
from derive.checking.result import Result, Step, weakest
from derive.derivation.theorem import Argument, Proof, Theorem
from derive.syntax.context import Context

CENTRED = ("X in RandomVariables", "E[X] == 0", "V == E[X**2]")
# Another law, with density h: nu is the mean that it gives X, and H its relative entropy.
CHANGED = ("h in RandomVariables", "h > 0", "E[h] == 1", "nu == E[h*X]", "H == E[h*log(h)]")


@cache
def fact(states: str, *assume: str) -> Result:
    """The checker's answer to a claim that stands on its own."""
    return decide(Context.of(assume).claim(states), repair=False)


def average(argument: Argument, why: str, pointwise: str, mean: str, *moments: str) -> None:
    """Take expectations in `pointwise`, which is known, and put in the known `moments`."""
    argument.average(why, pointwise, using=[pointwise])
    argument.have("By linearity.", mean, using=[argument.known.relations[-1], *moments])


def entropy_duality(argument: Argument, g: str, level: str, bound: str) -> None:
    """From E[exp(g)] <= exp(level), conclude E[h*g] <= H + level, written as `bound`."""
    young = fact("w*(y - z) <= w*log(w) - w + exp(-z)*exp(y)", "w > 0")
    argument.apply("Young's inequality.", young, {"w": "h", "y": g, "z": level})
    mgf = f"E[exp({g})]"
    average(
        argument,
        "Average.",
        f"h*(({g}) - ({level})) <= h*log(h) - h + exp(-({level}))*exp({g})",
        linear := f"{bound} <= H + ({level}) - 1 + exp(-({level}))*{mgf}",
        *CHANGED[2:],
    )
    argument.have(
        "This is the duality of entropy and the Laplace transform.",
        f"{bound} <= H + ({level})",
        using=[linear, f"{mgf} <= exp({level})"],
    )


def by_cases(theorem: Theorem, cases: Iterable[tuple[str, Proof]]) -> Result:
    """Prove `theorem` under a relation, and under its contrary."""
    (one, _), (other, _) = cases = tuple(cases)
    if theorem.context.claim(one).links[0].negated() != theorem.context.claim(other).links[0]:
        raise ValueError(f"'{other}' is not the contrary of '{one}'")
    results = {
        case: replace(theorem, hypotheses=(*theorem.hypotheses, case)).prove(proof)
        for case, proof in cases
    }
    return Result(
        theorem.claim,
        weakest(each.verdict for each in results.values()),
        "cases",
        tuple(Step(f"Case {case}.", None, each.steps) for case, each in results.items()),
        rests_on=tuple(dict.fromkeys(x for each in results.values() for x in each.rests_on)),
        reason=" ".join(filter(None, (each.reason for each in results.values()))),
    )
