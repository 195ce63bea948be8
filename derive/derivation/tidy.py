"""Formulas as a person would write them after a substitution. The caller checks the result."""

from collections.abc import Iterator
from typing import Any

from derive.algebra.parts import replaced
from derive.language.claim import Domain
from derive.language.formula import Call, Formula, Number, Symbol
from derive.language.functions import ARITHMETIC
from derive.language.traversal import substitute, walk


def tidy(written: Formula, domain: Domain) -> Formula:
    """Constants multiplied out, and large powers and counts taken out of logarithms."""
    if isinstance(written, Number | Symbol):
        return written
    import sympy

    from derive.algebra.translate import from_sympy, sympy_symbols, to_sympy

    def split(product: Any) -> Any:
        small, logarithms = sympy.S.One, sympy.S.Zero
        for factor in sympy.Mul.make_args(product):
            base, power = factor.as_base_exp()
            if (base.is_positive and not power.is_number) or isinstance(base, sympy.binomial):
                logarithms += power * sympy.log(base)
            else:
                small *= factor
        return logarithms + sympy.log(small)

    # SymPy would split one radical into several.
    radicals = stand_ins("radical", [node for node in walk(written) if _is_root_of_ratio(node)])
    with sympy.core.parameters.distribute(False):
        expr = to_sympy(replaced(written, radicals), sympy_symbols(domain))
        expr = expr.replace(sympy.log, split)
        # Common factors come out of the whole, but not out of a function's arguments.
        calls = {call: sympy.Dummy() for call in expr.atoms(sympy.Function)}
        factored = sympy.factor_terms(expr.xreplace(calls))
        tidied = from_sympy(factored.xreplace({dummy: call for call, dummy in calls.items()}))
    return substitute(tidied, {letter.name: node for node, letter in radicals.items()})


def stand_ins(stem: str, nodes: list[Formula]) -> dict[Formula, Symbol]:
    """A letter for each node. The primes keep it apart from a user's names."""
    return {node: Symbol(f"{stem}_{i}'''") for i, node in enumerate(dict.fromkeys(nodes))}


def named_calls(node: Formula) -> Iterator[Formula]:
    """Its calls of functions other than arithmetic and square roots."""
    return (x for x in walk(node) if isinstance(x, Call) and x.name not in (*ARITHMETIC, "sqrt"))


def differences(a: Formula, b: Formula) -> Iterator[tuple[Formula, Formula]]:
    """Pairs of parts, whose equality makes `a` equal to `b`."""
    if (
        isinstance(a, Call)
        and isinstance(b, Call)
        and (a.name, len(a.args)) == (b.name, len(b.args))
    ):
        unlike = [(x, y) for x, y in zip(a.args, b.args, strict=True) if x != y]
        if len(unlike) <= 1 or a.name not in ARITHMETIC:
            yield from (pair for x, y in unlike for pair in differences(x, y))
            return
    if a != b:
        yield a, b


def _is_root_of_ratio(node: Formula) -> bool:
    match node:
        case Call("sqrt", (Call("/"),)):
            return True
    return False
