"""A formula as a person would write it after a substitution. The caller checks the result."""

from typing import Any

from derive.language.claim import Domain
from derive.language.formula import Formula, Number, Symbol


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

    with sympy.core.parameters.distribute(False):
        return from_sympy(to_sympy(written, sympy_symbols(domain)).replace(sympy.log, split))
