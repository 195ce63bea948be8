"""z3 decides polynomial consequences of the hypotheses and of valid facts about the functions."""

from collections.abc import Iterator

from derive.checking.goal import Goal, Method, Prover, Reduction
from derive.checking.result import Step
from derive.checking.setting import Setting, over_reals, setting
from derive.checking.smt.facts import Fact
from derive.checking.smt.problem import Problem
from derive.language.formula import Condition
from derive.language.traversal import free_symbols
from derive.syntax.plain import plain


def by_z3(rounds: int, effort: int) -> Method:
    @over_reals
    def method(goal: Goal, here: Setting, prover: Prover) -> Iterator[Reduction]:
        for hypotheses in _choices(goal, here):
            denial = (*hypotheses, goal.relation.negated())
            problem = Problem(denial, here.integers, here.ranges, here.known)
            if problem.refuted(prover.budget, rounds, effort):
                facts = tuple(map(_stated, problem.used))
                source = "the assumptions and these facts" if facts else "the assumptions"
                yield Reduction("z3", f"By real algebra (z3), from {source}", because=facts)
                return

    return method


def _choices(goal: Goal, here: Setting) -> Iterator[Condition]:
    """z3 slows with each variable, so first the hypotheses that bring in no new one."""
    linked, names = here.about(goal.relation), free_symbols(goal.relation)
    close = tuple(each for each in linked if free_symbols(each) <= names)
    if close != linked and not setting(close, here.integers).samples.contradict(goal.relation):
        yield close
    yield linked


def _stated(fact: Fact) -> Step:
    *premises, conclusion = fact
    return Step(f"Where {plain(tuple(premises))}" if premises else "Always", conclusion)
