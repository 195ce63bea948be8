"""Variances, covariances and probabilities as expectations."""

from derive.language.formula import (
    Condition,
    Formula,
    Moment,
    Piecewise,
    Probability,
    Relation,
    formula,
)
from derive.language.traversal import free_symbols, map_children, walk


def expectation(body: Formula) -> Formula:
    return Moment("E", (body,))


def indicator(event: Condition) -> Formula:
    return Piecewise(((formula(1), event), (formula(0), ())))


def by_expectations(node: Formula) -> Formula:
    """`Var`, `Cov` or `P` by its definition. Anything else is returned as it is."""
    match node:
        case Moment("Var", (x,)):
            return expectation((x - expectation(x)) ** 2)
        case Moment("Cov", (x, y)):
            return expectation((x - expectation(x)) * (y - expectation(y)))
        case Probability(event):
            return expectation(indicator(event))
    return node


def has_moment(*nodes: Formula | Relation) -> bool:
    return any(isinstance(part, Moment | Probability) for part in walk(*nodes))


def outside_moments(relation: Relation) -> frozenset[str]:
    """The free symbols that stand under no `E`, `Var`, `Cov` or `P`."""

    def hollow(node: Formula) -> Formula:
        return formula(0) if isinstance(node, Moment | Probability) else map_children(node, hollow)

    return free_symbols(map_children(relation, hollow))
