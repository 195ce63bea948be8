"""The corrected Lemma 6.1 at a model's constants: thresholds on n and beta, step by checked step."""

from dataclasses import dataclass

from derive.derivation.quantity import Move
from derive.errors import NoAnswer
from derive.language.claim import Claim, Domain
from derive.language.formula import Call, Condition, Formula, call, equal, formula
from derive.language.traversal import free_symbols, map_children, substitute, walk
from derive.syntax.context import Context
from derive.syntax.plain import plain
from theorems.cited import volumes
from theorems.gibbs.conditions import Constants
from theorems.gibbs.moves import about, cite, step, substituted
from theorems.gibbs.symbols import L, alpha, n, r
from theorems.gibbs.theorem import BETA_THRESHOLD, N_THRESHOLD
from theorems.gibbs.tidy import tidy

RADIUS = alpha / (8 * L)  # at which the lemma takes the prior mass

# For each function, the cited bound on its logarithm, and the names of its arguments there.
LOGARITHMS = {
    "cap_mass": (volumes.CAP, ("d", "r")),
    "ball_mass": (volumes.GAUSSIAN_BALL, ("d", "distance", "rho", "r")),
    "binomial": (volumes.SUBSETS, ("d", "k")),
}


@dataclass(frozen=True, slots=True)
class Threshold:
    """`numerator/scale`, where `scale` is the power of alpha that an order form keeps."""

    numerator: Formula
    scale: Formula
    elementary: Formula  # another sufficient numerator, without Lambert's function
    domain: Domain
    moves: tuple[Move, ...]

    @property
    def exact(self) -> Formula:
        return self.numerator / self.scale


def sample_conditions(constants: Constants) -> Condition:
    """What the lemma asks of n. Its constants may depend on n."""
    at = _formulas(constants)
    return substitute(n >= N_THRESHOLD, at), 4 * at["t0"] <= alpha


def sample_size(constants: Constants, domain: Domain) -> Threshold:
    from derive.derivation.solve import solve

    _, second = sample_conditions(constants)
    domain_of_n = constants.t0.domain.assuming(n >= 1).relations
    on = domain.assuming(*(each for each in domain_of_n if free_symbols(each) == {n.name}))
    tail, tidying = substituted("substitute c1 and c2", N_THRESHOLD, _formulas(constants), on)
    moves, sharp, elementary = list(tidying), list[Formula](), list[Formula]()
    for condition in (n >= tail, second):
        if condition.left == n and n.name not in free_symbols(condition.right):
            forms = [condition.right]
        elif n.name in free_symbols(condition):
            found = solve(Claim((condition,), about(on, condition)), n.name, order=False)
            if ">" not in found.sign or not found.exact:
                raise NoAnswer(f"no sample size is large enough for {plain(condition)}")
            forms = [found.exact, *found.alternatives]
            moves += found.derivation.moves
            domain = domain.assuming(*_without_n(found.domain.relations))
        else:
            domain = domain.assuming(condition) if constants.t0.exact != formula(0) else domain
            continue
        sharp.append(forms[0])
        elementary.append(forms[-1])
    numerators = [[tidy(each * alpha**2, domain) for each in x] for x in (sharp, elementary)]
    numerator, simpler = map(_largest, numerators)
    together = equal(_largest(sharp), numerator / alpha**2)
    moves.append(step("take the factor alpha out", about(domain, together), together))
    return Threshold(numerator, alpha**2, simpler, domain, tuple(moves))


def temperature(constants: Constants, domain: Domain, closed: dict[str, Formula]) -> Threshold:
    """`closed` holds those of alpha and L that have closed forms."""
    assert constants.prior_mass.exact
    mass = substitute(constants.prior_mass.exact, {r.name: substitute(RADIUS, closed)})
    top = tidy(BETA_THRESHOLD * alpha, domain)
    numerator, moves = substituted(
        "substitute the prior mass at r = alpha/(8 L)", top, {"mass": mass}, domain
    )
    return Threshold(numerator, alpha, numerator, domain, moves)


def in_elementary_terms(numerator: Formula, domain: Domain) -> tuple[Formula, tuple[Move, ...]]:
    """An upper bound with no mass of a ball and no binomial coefficient in it, if there is one."""
    moves, bounds = [], {}
    for node in walk(numerator):
        match node:
            case Call("log", (Call(name, args),)) if name in LOGARITHMS:
                cited, names = LOGARITHMS[name]
                at = dict(zip(names, args, strict=True))
                moves.append(cite(f"bound the logarithm of {name}", cited, about(domain, node), at))
                (bounds[node],) = (
                    substitute(x, at) for x in Context().claim(cited.conclusion).links
                )
    if not bounds:
        return numerator, ()

    def replaced(node: Formula) -> Formula:
        return bounds[node].right if node in bounds else map_children(node, replaced)

    bounded = tidy(replaced(numerator), domain)
    on = about(domain, numerator).assuming(*bounds.values())
    return bounded, (*moves, step("substitute that bound", on, numerator <= bounded))


def _formulas(constants: Constants) -> dict[str, Formula]:
    tail = (constants.c1, constants.c2, constants.t0)
    return {each.name: each.exact for each in tail if each.exact}


def _largest(formulas: list[Formula]) -> Formula:
    return call("max", *formulas) if formulas[1:] else formulas[0]


def _without_n(relations: Condition) -> Condition:
    return tuple(each for each in relations if n.name not in free_symbols(each))
