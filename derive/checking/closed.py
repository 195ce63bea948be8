"""Relations without free symbols: true by exact arithmetic, by balls, or by a proved identity."""

from flint import ctx

from derive.language.claim import Domain
from derive.language.formula import INFINITY, Formula, Limit, Relation, Symbol, equal
from derive.language.traversal import free_symbols, map_children, substitute, walk
from derive.numerics.balls import enclose
from derive.numerics.compare import holds

_IDENTITY_SECONDS = 0.5


def is_true(relation: Relation, domain: Domain) -> bool:
    """Whether `relation` is certain to be defined and to hold. `domain` gives the named laws."""
    if relation.is_order or free_symbols(relation) - domain.law_of.keys():
        return False
    relation = valued(relation)
    if (known := holds(relation, {}, domain.law_of)) is not None:
        return known
    if relation.sign not in ("==", "<=", ">="):
        return False
    with ctx.workprec(128):
        sides = [enclose(side, {}, domain.law_of) for side in (relation.left, relation.right)]
    if not all(side.is_finite() for side in sides):
        return False
    if relation.left == relation.right:
        return True
    from derive.checking.prover import prove

    identity = equal(relation.left, relation.right)
    return prove(identity, Domain(laws=domain.laws), _IDENTITY_SECONDS, depth=2) is not None


def valued(relation: Relation) -> Relation:
    """`relation` with each limit that can be found replaced by its value."""
    return map_children(relation, _valued) if has_limit(relation) else relation


def has_limit(*relations: Relation) -> bool:
    return any(isinstance(node, Limit) for node in walk(*relations))


def _valued(node: Formula) -> Formula:
    node = map_children(node, _valued)
    if not isinstance(node, Limit) or free_symbols(node):
        return node
    from derive.algebra.asymptotics import limit_at_infinity

    s = Symbol(node.variable)
    approaches = {"+": node.at + 1 / s, "-": node.at - 1 / s}
    if node.at in (INFINITY, -INFINITY):
        approaches = {node.side: s if node.at == INFINITY else -s}
    found = {
        limit_at_infinity(substitute(node.body, {s.name: approach}), s.name)
        for side, approach in approaches.items()
        if node.side in ("", side)
    }
    return (found.pop() if len(found) == 1 else None) or node
