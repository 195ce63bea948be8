"""Replace each operator in a formula by its closed form, from the inside out."""

from dataclasses import replace

from derive.algebra.derivative import NotSmooth
from derive.checking.calculus.integrals import in_order, integral
from derive.checking.calculus.limits import limit, slope
from derive.checking.calculus.scope import Scope, between, has_operator, is_infinite, strict
from derive.checking.calculus.sums import total
from derive.checking.folding import fold
from derive.checking.result import Step
from derive.errors import InputError
from derive.language.claim import Membership, Statement
from derive.language.defined import side_conditions
from derive.language.formula import (
    INFINITY,
    Derivative,
    Formula,
    Limit,
    Moment,
    Probability,
    Ranged,
    Symbol,
    equal,
)
from derive.language.moments import by_expectations, has_moment
from derive.language.traversal import (
    BINDERS,
    Node,
    children,
    free_symbols,
    map_children,
    substitute,
    walk,
)

_REASONS = {
    "Integral": "integrate",
    "Sum": "sum",
    "Limit": "expand, with a bounded remainder",
    "Derivative": "differentiate",
}


def in_closed_form(node: Node, scope: Scope) -> Node:
    """Equal to `node` wherever that is defined. What has no closed form stays as it is."""
    if not isinstance(node, (*BINDERS, Moment, Probability)):
        return map_children(node, lambda child: in_closed_form(child, scope))
    value = closed_form(node, scope)
    return node if value is None or is_infinite(value) else value


def closed_form(node: Formula, scope: Scope) -> Formula | None:
    """The value of one operator, defined on the whole scope. A limit may be infinite."""
    own = scope.aside()
    try:
        value = _value(node, own)
    except (InputError, NotSmooth):  # the answer needs a function that the language lacks
        return None
    if value is None or not (is_infinite(value) or own.defined(value)):
        return None
    name = node.operator if isinstance(node, Ranged) else type(node).__name__
    text = _REASONS.get(name, "by the law of the variable")
    scope.steps.append(Step(text, equal(node, value := fold(value)), tuple(own.steps)))
    return value


def _value(node: Formula, scope: Scope) -> Formula | None:
    if not isinstance(node, BINDERS):
        return _by_density(node, scope)
    if free_symbols(node) & (scope.domain.random | scope.domain.law_of.keys()):
        return None
    x = scope.fresh(node.variable, node)
    body = substitute(node.body, {node.variable: x})
    if isinstance(node, Ranged):
        low, high = (_end(in_closed_form(end, scope)) for end in (node.low, node.high))
        if node.operator == "Sum":
            body = in_closed_form(body, scope.over_integers(x, low, high))
            return total(body, x, low, high, scope)
        if node.operator == "Integral":
            ordered = has_operator(body) and in_order(low, high, scope.aside())
            inside = scope.given(*between(x, low, high, strictly=True)) if ordered else scope
            return integral(in_closed_form(body, inside), x, low, high, scope)
        return None
    node = replace(node, body=body, variable=x.name, at=_end(in_closed_form(node.at, scope)))
    if has_operator(body):
        node = replace(node, body=in_closed_form(body, scope.given(*_near(node, scope))))
    return limit(node, scope) if isinstance(node, Limit) else slope(node, scope)


def _end(end: Formula) -> Formula:
    return end if is_infinite(end) else fold(end)


def _near(node: Limit | Derivative, scope: Scope) -> list[Statement]:
    """What holds of the variable on its way to the point."""
    x = Symbol(node.variable)
    if node.at == INFINITY:
        counts = any(
            isinstance(n, Ranged) and n.operator == "Sum" and n.high == x for n in walk(node)
        )
        return [x >= 10, *([Membership(x.name, "Integers")] if counts else [])]
    if node.at == -INFINITY:
        return [x <= -10]
    inner = node.body
    while isinstance(inner, Derivative):
        inner = substitute(inner.body, {inner.variable: inner.at})
    candidates = list(side_conditions(inner, on=scope.domain))
    if isinstance(node.at, Symbol):
        candidates += [substitute(each, {node.at.name: x}) for each in scope.domain.relations]
    # A strict inequality between continuous functions survives a small move.
    there = scope.aside().given(equal(x, node.at))
    near: list[Statement] = [
        each
        for each in map(strict, candidates)
        if x.name in free_symbols(each) and each.sign != "=="
        if there.continuous(each.left - each.right, x) and there.holds(each)
    ]
    side = node.side if isinstance(node, Limit) else ""
    return near + {"+": [x > node.at], "-": [x < node.at]}.get(side, [])


def _by_density(node: Formula, scope: Scope) -> Formula | None:
    """A moment of variables with named laws, as one integral or sum for each."""
    laws, names = scope.domain.law_of, free_symbols(node)
    random = scope.domain.random | laws.keys()
    used = {name: laws[name] for name in sorted(names & laws.keys())}
    if names & scope.domain.random or any(free_symbols(*w.args) & random for w in used.values()):
        return None
    (written,) = children(by_expectations(node))
    if has_moment(body := in_closed_form(written, scope)):
        return None
    for name, law in used.items():
        operator = "Sum" if law.family.discrete else "Integral"
        x = scope.fresh(name.lower(), body)
        body = Ranged(operator, substitute(body, {name: x}) * law.density(x), x.name, *law.support)
    return closed_form(body, scope) if used else body
