"""A theorem in LaTeX, with its radius and the sample size that the engine derives from it."""

from derive.language.formula import Symbol, equal
from derive.language.traversal import free_symbols
from derive.report.latex import align, display, escape, relation_of
from derive.syntax.latex import latex
from theorems.bernstein.bound import Bound

NOTATION = {
    "eps": r"\varepsilon",
    "eps_L": r"\varepsilon_L",
    "bias": r"\mathit{bias}",
    "vc": r"\mathit{vc}",
    "C_GI": "C_{GI}",
}


def theorem_latex(bound: Bound, form: str = "exact", steps: bool = False) -> str:
    radius = bound.radius()
    shown = radius.order_form if form == "order" and radius.order_form else bound.formula
    size = bound.sample_size(order=form == "order") if "n" in free_symbols(shown) else None
    chosen = [equal(Symbol(name), value) for name, value in bound.given.values.items()]
    parts = [
        rf"\noindent\textbf{{Theorem {bound.name}.}} {bound.supposes}",
        *(f"Take ${latex(each, NOTATION)}$." for each in chosen),
        f"Then with probability at least $1 - e^{{-x}}$, ${bound.deviation}$ is at most",
        display([equal(Symbol("r_n"), shown)], NOTATION),
    ]
    if form == "order":
        parts.append("times a constant.")
    if size:
        parts += [r"So $r_n \le r$ once", display([relation_of(size, form)], NOTATION)]
        parts += map(escape, size.notes)
        if steps:
            parts += ["", align(size.derivation, NOTATION)]
    # Ragged, because a long inline formula cannot be justified without running into the margin.
    return "\n".join([r"{\raggedright", *parts, r"\par}"])
