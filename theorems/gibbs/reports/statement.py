"""A model's theorem in LaTeX, with its hypotheses and what it takes on trust."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from derive.algebra.parts import replaced
from derive.derivation.quantity import Derivation
from derive.language.formula import Relation, Symbol, equal
from derive.language.traversal import children, free_symbols, has_operator, substitute
from derive.report.latex import align, display, escape, number_latex, relation_of
from derive.syntax.latex import latex
from theorems.gibbs.bound.requirement import Requirements
from theorems.gibbs.families.given import Given
from theorems.gibbs.model import Model
from theorems.gibbs.symbols import alpha

NOTATION = {"prior_mass": r"\pi(B_r(A^*))", "distance": r"\Delta"}
MEANINGS = {
    r"cap\_mass": r"The function $\operatorname{cap\_mass}(d, r)$ is the uniform measure of a cap "
    r"of chordal radius $r$ on $\mathbb{S}^{d-1}$.",
    r"ball\_mass": r"The function $\operatorname{ball\_mass}(d, \Delta, \rho, r)$ is the mass "
    r"under $\mathcal{N}(\eta, \rho^2 I)$ of a ball of radius $r$ whose centre is at the "
    r"distance $\Delta$ from $\eta$.",
    r"{W}_{-1}": r"The function $\operatorname{W}_{-1}$ is the lower branch of Lambert's.",
}


def notation_of(model: Model) -> dict[str, str]:
    return NOTATION | dict(model.notation)


def theorem(model: Model, form: str, steps: bool) -> str:
    needs, notation = Requirements(model, 6), notation_of(model)
    typeset = partial(latex, notation=notation)
    both = (needs.n, needs.beta) if form == "order" else (needs.sample_size, needs.temperature)
    derivation = Derivation.joining(*(each.derivation for each in both))
    if steps:
        return align(derivation, notation)
    # A long alpha is defined once, below the display.
    excess = model.constants.alpha.exact
    letter = {excess: alpha} if free_symbols(excess) and children(excess) else {}
    written = (relation_of(each, form) for each in both)
    relations = [replace(each, right=replaced(each.right, letter)) for each in written]
    settings = (equal(Symbol(name), x) for name, x in (model.numbers | model.formulas).items())
    assumed = dict.fromkeys((*settings, *needs.assumed))
    sentences = [
        rf"\noindent\textbf{{Theorem}} ({escape(model.name)}).",
        model.problem.setting(typeset),
        *_cutoff(model),
        rf"Suppose that {', '.join(f'${typeset(each)}$' for each in assumed)}.",
        r"Let $\tilde\theta_n$ be a draw from the Gibbs measure of the empirical risk at the "
        rf"inverse temperature ${typeset(Symbol('beta'))}$. Then "
        rf"$\operatorname{{dist}}(\tilde\theta_n, A^*) \le {typeset(Symbol('t'))}$ with "
        rf"probability at least $1 - {typeset(Symbol('gamma'))}$, provided that",
        display(relations, notation),
        *_definitions(needs, relations),
    ]
    if form == "order":
        fixed = sorted(needs.n.domain.fixed | needs.beta.domain.fixed)
        names = ", ".join(f"${typeset(Symbol(name))}$" for name in fixed)
        sentences.append(
            f"The constants {f'depend only on {names}' if fixed else 'are universal'}."
        )
    trusted = "; ".join(map(escape, derivation.rests_on))
    body = "\n".join(sentences)
    return f"{{\\raggedright\n{body}\n\n\\noindent\\textit{{This rests on:}} {trusted}.\n\\par}}"


def _cutoff(model: Model) -> Iterator[str]:
    if cutoff := model.general.cutoff:
        radius = latex(substitute(cutoff, model.values), notation_of(model))
        yield rf"Condition the prior on the ball of radius ${radius}$ about $\eta$."


def _definitions(needs: Requirements, relations: list[Relation]) -> Iterator[str]:
    """Of each letter and function in the requirements that the setting does not explain."""
    notation = notation_of(needs.model)
    used = [x for x in (needs.alpha, needs.L) if x.name in free_symbols(*relations)]
    if isinstance(needs.model.problem, Given):  # its constants are its hypotheses
        used = list(needs.model.constants.by_name.values())
        used = [replace(x, sign=">=") if x.name == "prior_mass" else x for x in used]
    if used:
        yield "Here"
        yield display(map(relation_of, used), notation)
    if laws := dict.fromkeys(law for each in used for law in each.domain.laws):
        listed = " and ".join(f"${latex(law, notation)}$" for law in laws)
        yield f"with {listed}{', independent' * (len(laws) > 1)}."
    for each in (x for x in used if x.value and has_operator(x.exact)):
        name, value = latex(Symbol(each.name), notation), number_latex(str(each.value))
        yield rf"Numerically, ${name} \approx {value}$."
    written = " ".join(latex(relation) for relation in relations)
    yield from (meaning for name, meaning in MEANINGS.items() if name in written)
