"""Limits, read off an expansion whose error vanishes."""

from dataclasses import replace

from flint import acb, ctx, fmpq

from derive.language.formula import PI, Call, Formula, Limit, call
from derive.language.traversal import free_symbols, map_children
from derive.numerics.balls import Box, infinite_sign
from derive.numerics.closed import Exact, atom, sign
from derive.numerics.ends import End
from derive.numerics.expansions import Regime, as_interval
from derive.numerics.failures import Divergent, OutOfReach, Undefined, Unknown
from derive.numerics.monomials import UNIT
from derive.numerics.shapes import depends, has_operator


def limit(node: Limit, box: Box) -> Exact:
    """With no side given, the limit from each side on which the body is defined."""
    node = replace(node, body=_with_real_powers(node.body, node.variable, box))
    if direction := infinite_sign(node.at):
        return _one_sided(node, End(None, fmpq(direction)), box)
    found: list[Exact | Divergent] = []
    steps = {"+": [1], "-": [-1], "": [1, -1]}[node.side]
    for step in steps:
        try:
            found.append(_one_sided(node, End(box.constant(node.at), fmpq(step)), box))
        except Divergent as error:
            found.append(error)
        except Undefined:
            if step == steps[-1] and not found:
                raise
    right, left = found[0], found[-1]
    if isinstance(right, Divergent) or isinstance(left, Divergent):
        if isinstance(right, Divergent) and getattr(left, "sign", None) == right.sign:
            raise right
    elif not sign(right - left):
        return right
    raise Divergent("the limit does not exist: the two sides differ")


def _with_real_powers(node: Formula, name: str, box: Box) -> Formula:
    """(-2)**n is 2**n·cos(πn) wherever it is defined."""
    match node:
        case Call("**", (base, n)) if depends(n, name) and not free_symbols(base):
            if box.truth(base < 0):
                return (-base) ** n * call("cos", PI * n)
        case Call():
            return map_children(node, lambda child: _with_real_powers(child, name, box))
    return node


def _one_sided(node: Limit, end: End, box: Box) -> Exact:
    failure = Unknown("the limit could not be found")
    for length in (2, 4, 8, 16, 32)[has_operator(node.body) :]:
        try:
            # A running sum has to be evaluated at the start, which therefore stays within reach.
            bits = ctx.prec // 2 if has_operator(node.body) else ctx.prec * length // 2
            regime = Regime(2**bits, length, exact=length + 2)
            f = end.expansion(node.body, node.variable, box, regime)
            if f.without([UNIT]).trend < 0:
                value = f.terms.get(UNIT, fmpq(0))
                return atom("within", as_interval(value)) if isinstance(value, acb) else value
            if f.trend > 0 and (direction := f.relative().sign):
                raise Divergent(f"the limit is {'-' * (direction < 0)}oo", direction)
        except OutOfReach:
            raise
        except Unknown as error:
            failure = error
            continue
        if f.without([UNIT]).frequency() is not None:
            raise Divergent("the limit does not exist: the function oscillates")
    raise failure
