"""Putting a bound, or a symbol, in the place of one part of a goal."""

from collections.abc import Mapping
from dataclasses import replace

from derive.algebra.terms import coefficients
from derive.algebra.translate import from_sympy, to_sympy
from derive.checking.calculus.scope import Scope
from derive.checking.goal import Goal
from derive.language.formula import Formula, Piecewise, Relation, Symbol
from derive.language.traversal import BINDERS, Node, children, map_children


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
    if goal.is_inequality and (line := linear_in(goal.gap, [part])):
        (factor,), _ = line
        if scope.aside().holds(factor <= 0):
            return (True,)
        if scope.aside().holds(factor >= 0):
            return (False,)
    return True, False


def bounded(goal: Goal, part: Formula, bound: Formula, above: bool, scope: Scope) -> Goal:
    """A goal that implies `goal` if `bound`, which must be defined, bounds `part`."""
    if directions(goal, part, scope) == (above,):
        return goal.then(replaced(goal.relation, {part: bound}))
    value = scope.fresh("y", goal.relation, bound)
    return rewritten(goal, {part: value}, value <= bound if above else value >= bound)
