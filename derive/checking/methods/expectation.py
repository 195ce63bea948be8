"""Claims about random variables, reduced to real inequalities. No other method may see them."""

from collections.abc import Iterator
from dataclasses import replace

import sympy

from derive.algebra.translate import from_sympy
from derive.checking.goal import Goal, Prover, Reduction
from derive.checking.laws import facts, interpolation
from derive.checking.laws.pointwise import certificates
from derive.checking.laws.problem import Fact, Problem
from derive.language.formula import Formula
from derive.language.moments import has_moment
from derive.language.traversal import BINDERS, free_symbols, substitute, walk


def expectation(goal: Goal, prover: Prover) -> Iterator[Reduction]:
    nodes = walk(goal.relation, *goal.hypotheses)
    if any(isinstance(node, BINDERS) and has_moment(node) for node in nodes):
        return
    problem = Problem(goal, prover)
    problem.facts += list(facts.linear_facts(problem))
    if free_symbols(problem.relation) & problem.random or not has_moment(goal.relation):
        at_one = Goal(problem.relation, problem.outcomes)
        yield problem.reduction("almost surely", "at each outcome", at_one)
        return
    real = Goal(problem.relation, problem.domain)
    yield problem.reduction("linearity", "by the linearity of expectation", real)
    if goal.is_inequality:
        yield from _pointwise(problem)
    yield from _by_facts(problem)
    yield from _by_interpolation(problem)


def _pointwise(problem: Problem) -> Iterator[Reduction]:
    for h in certificates(problem):
        if problem.scope(problem.outcomes).defined(h):
            relation = h > 0 if problem.goal.is_strict else h >= 0
            text = "take the expectation of an inequality that holds at each outcome"
            yield problem.reduction("pointwise", text, Goal(relation, problem.outcomes))


def _by_facts(problem: Problem) -> Iterator[Reduction]:
    real, text = Goal(problem.relation, problem.domain), "from inequalities between the moments"
    hoelder = list(dict.fromkeys(facts.hoelder_facts(problem)))
    for fact in hoelder:
        yield problem.reduction("Hölder", text, real, fact)
    products = list(facts.product_facts(problem))
    quadratic = [*products, *facts.covariance_facts(problem)]
    for more in (products, quadratic, [*quadratic, *hoelder]):
        if more:
            yield problem.reduction("moments", text, real, *more)


def _by_interpolation(problem: Problem) -> Iterator[Reduction]:
    moments = problem.moments
    for g, m in list(moments.named.items()):
        x, *others = (each for each in moments.variables if g.has(each))
        if others or m.name not in problem.wanted or g in (x, x**2):
            continue
        # A single variable is either constant, or has its mean strictly inside its range.
        spread = _spread(x, problem) if len(moments.variables) == 1 else []
        domain = problem.domain.assuming(*(fact.relation for fact in spread))
        for bound in interpolation.bounds(g, x, problem, problem.scope(domain)):
            real = Goal(problem.relation, domain.assuming(bound.fact.relation))
            text = "bound a function by a polynomial"
            reduction = problem.reduction("interpolation", text, real, *spread, bound.fact)
            yield replace(
                reduction, goals=(*([_constant(problem)] if spread else []), *reduction.goals)
            )


def _spread(x: sympy.Symbol, problem: Problem) -> list[Fact]:
    moments, (low, high) = problem.moments, problem.range_of(x)
    gaps = [x - low] if low is not None else []
    gaps += [high - x] if high is not None else []
    gaps += [(x - moments.mean(x)) ** 2] if moments.knows(x**2) else []
    return [problem.mean_is(gap, ">", "unless the variable is constant") for gap in gaps]


def _constant(problem: Problem) -> Goal:
    """The goal when each function equals its expectation."""
    values: dict[str, Formula] = {}
    for g, m in problem.moments.named.items():
        values[m.name] = substitute(from_sympy(g), values)
    return Goal(substitute(problem.relation, values), problem.outcomes.substitute(values))
