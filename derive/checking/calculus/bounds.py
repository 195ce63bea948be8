"""Putting a bound, or a symbol, in the place of one part of a goal."""

from collections.abc import Mapping
from dataclasses import replace

from derive.algebra.terms import coefficients
from derive.algebra.translate import from_sympy, to_sympy
from derive.checking.calculus.scope import Scope
from derive.checking.goal import Budget, Goal
from derive.checking.reals.setting import setting_of
from derive.checking.search import PointSearch
from derive.language.claim import Claim
from derive.language.derivative import derivative
from derive.language.formula import Call, Condition, Formula, Piecewise, Relation, Symbol, log
from derive.language.traversal import BINDERS, Node, children, has_operator, map_children

_SAMPLES = 60


def outermost(*nodes: Formula | Relation) -> list[Formula]:
    """The parts that are under no binder and in no case, and so are defined if `nodes` are."""
    found: list[Formula] = []
    for node in nodes:
        if isinstance(node, Formula):
            found.append(node)
        if not isinstance(node, (Piecewise, *BINDERS)):
            found += outermost(*children(node))
    return list(dict.fromkeys(found))


def replaced(node: Node, parts: Mapping[Formula, Formula]) -> Node:
    """`node` with other formulas for some of its outermost parts."""
    if isinstance(node, Formula) and node in parts:
        return parts[node]
    if isinstance(node, (Piecewise, *BINDERS)):
        return node
    return map_children(node, lambda child: replaced(child, parts))


def rewritten(goal: Goal, parts: Mapping[Formula, Formula], *assumptions: Relation) -> Goal:
    relations = (*(replaced(each, parts) for each in goal.hypotheses), *assumptions)
    return Goal(replaced(goal.relation, parts), replace(goal.domain, relations=relations))


def is_plausible(goal: Goal) -> bool:
    """Whether a brief search finds no counterexample. A false goal can cost seconds."""
    if not setting_of(goal):
        return True
    return not PointSearch(Claim((goal.relation,), goal.domain)).sample(_SAMPLES, Budget(1))


def in_logarithms(goal: Goal) -> Goal:
    """A <= exp(B) as log(A) <= B. It holds outright where the logarithm is undefined."""
    match goal.relation.mirrored() if ">" in goal.relation.sign else goal.relation:
        case Relation(small, "<" | "<=" as sign, Call("exp", (exponent,))):
            return goal.then(Relation(log(small), sign, exponent))
    return goal


def linear_in(f: Formula, parts: list[Formula]) -> tuple[list[Formula], Formula] | None:
    """The coefficient of each part, and the rest, if `f` is linear in the parts."""
    names = [Symbol(f"part {i}") for i in range(len(parts))]  # no user's name holds a space
    unknowns = [to_sympy(name) for name in names]
    rest, factors = to_sympy(replaced(f, dict(zip(parts, names, strict=True)))), []
    for unknown in unknowns:
        line = coefficients(rest, unknown, 1)
        if not line or line[1].has(*unknowns):
            return None
        rest = line[0]
        factors.append(from_sympy(line[1]))
    return factors, from_sympy(rest)


def directions(goal: Goal, part: Formula, scope: Scope) -> tuple[bool, ...]:
    """The bounds on `part` that could help: True for one from above, False for one from below."""
    y = scope.fresh("y", goal.relation)
    gap, along = replaced(goal.gap, {part: y}), scope.aside().given(*_range(part, y, scope))
    if goal.is_inequality and (line := linear_in(goal.gap, [part])):
        slope = line[0][0]
    elif goal.is_inequality and along.smooth(gap, y) and not has_operator(gap):
        slope = derivative(gap, y.name)
    else:
        return True, False
    return (
        (True,)
        if along.holds(slope <= 0)
        else (False,)
        if along.holds(slope >= 0)
        else (True, False)
    )


def _range(part: Formula, y: Formula, scope: Scope) -> Condition:
    return (y > 0,) if scope.plainly(part > 0) else ()


def bounded(goal: Goal, part: Formula, bound: Formula, above: bool, scope: Scope) -> Goal:
    """A goal that implies `goal` if `bound`, which must be defined, bounds `part`."""
    within = above or scope.aside().holds(*_range(part, bound, scope))
    if within and directions(goal, part, scope) == (above,):
        others = tuple(each for each in goal.hypotheses if part not in outermost(each))
        return Goal(replaced(goal.relation, {part: bound}), replace(goal.domain, relations=others))
    value = scope.fresh("y", goal.relation, bound)
    return rewritten(goal, {part: value}, value <= bound if above else value >= bound)
