"""The corrected Lemma 6.1 at a model's constants: thresholds on n and beta, step by step."""

from dataclasses import dataclass, replace

from derive.derivation.quantity import Move
from derive.errors import NoAnswer
from derive.language.claim import Claim, Domain
from derive.language.formula import Call, Condition, Formula, Relation, call, formula
from derive.language.traversal import free_symbols, substitute, walk
from derive.syntax.context import Context
from derive.syntax.plain import plain
from theorems.cited import volumes
from theorems.gibbs.model import Model
from theorems.gibbs.moves import about, cite, identity, step, substituted
from theorems.gibbs.symbols import L, alpha, n, r
from theorems.gibbs.theorem import BETA_THRESHOLD, N_THRESHOLD
from theorems.gibbs.tidy import named_calls, replaced, stand_ins, tidy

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


def sample_conditions(model: Model) -> Condition:
    """What the lemma asks of n. Its constants may depend on n."""
    at = _formulas(model)
    return substitute(n >= N_THRESHOLD, at), 4 * at["t0"] <= alpha


def sample_size(model: Model, domain: Domain) -> Threshold:
    from derive.derivation.solve import solve

    on, at = domain.assuming(n >= 1), _formulas(model)
    tail, tidying = substituted("substitute c1 and c2", N_THRESHOLD, at, on)
    conditions = [n >= tail, *([4 * at["t0"] <= alpha] if at["t0"] != formula(0) else [])]
    moves, sharp, elementary = list(tidying), list[Formula](), list[Formula]()
    for condition in conditions:
        if n.name not in free_symbols(condition):
            domain = domain.assuming(condition)
            continue
        forms = [condition.right]
        if condition.left != n or n.name in free_symbols(condition.right):
            found = solve(Claim((condition,), about(on, condition)), n.name, seconds=8, order=False)
            if ">" not in found.sign or not found.exact:
                raise NoAnswer(f"no sample size is large enough for {plain(condition)}")
            forms = [found.exact, *found.alternatives]
            moves += found.derivation.moves
            domain = domain.assuming(*_without_n(found.domain.relations))
        numerators = [_numerator(each, domain) for each in forms]
        for form, numerator in zip(forms, numerators, strict=True):
            if form != numerator / alpha**2:
                moves.append(identity("take out alpha", domain, form, numerator / alpha**2))
        sharp.append(numerators[0])
        elementary.append(numerators[-1])
    return Threshold(_largest(sharp), alpha**2, _largest(elementary), domain, tuple(moves))


def temperature(model: Model, domain: Domain, closed: dict[str, Formula]) -> Threshold:
    """`closed` holds those of alpha and L that have closed forms."""
    at = _formulas(model)
    at["mass"] = substitute(at["prior_mass"], {r.name: substitute(RADIUS, closed)})
    action = "substitute the prior mass at r = alpha/(8*L)"
    numerator, moves = substituted(action, tidy(BETA_THRESHOLD * alpha, domain), at, domain)
    return Threshold(numerator, alpha, numerator, domain, moves)


def in_elementary_terms(numerator: Formula, domain: Domain) -> tuple[Formula, tuple[Move, ...]]:
    """An upper bound with no mass of a ball and no binomial coefficient in it, if there is one."""
    moves, facts = [], dict[Formula, Relation]()
    for node in walk(numerator):
        match node:
            case Call("log", (Call(name, args),)) if name in LOGARITHMS:
                cited, names = LOGARITHMS[name]
                at = dict(zip(names, args, strict=True))
                moves.append(cite(f"bound the logarithm of {name}", cited, about(domain, node), at))
                facts[node] = substitute(Context().claim(cited.conclusion).links[0], at)
    if not facts:
        return numerator, ()
    # Only the direction in which the numerator moves matters, so letters do for both sides.
    old, new = stand_ins("old", list(facts)), stand_ins("new", list(facts))
    known = (Relation(old[x], fact.sign, new[x]) for x, fact in facts.items())
    rises = replaced(numerator, old) <= replaced(numerator, new)
    move = step("substitute that bound", about(domain, rises).assuming(*known), rises)
    bounded = replaced(numerator, {node: fact.right for node, fact in facts.items()})
    shown = Claim((numerator <= bounded,), about(domain, numerator).assuming(*facts.values()))
    moves.append(Move(move.action, replace(move.result, claim=shown)))
    return bounded, tuple(moves)


def _formulas(model: Model) -> dict[str, Formula]:
    """What the lemma's letters stand for, but for alpha and L."""
    constants = model.general
    named = (constants.c1, constants.c2, constants.t0, constants.prior_mass)
    return model.formulas | {each.name: each.exact for each in named if each.exact}


def _numerator(threshold: Formula, domain: Domain) -> Formula:
    """`threshold` times alpha**2. What stands inside a function stays as it is."""
    letters = stand_ins("call", list(named_calls(threshold)))
    numerator = tidy(replaced(threshold, letters) * alpha**2, domain)
    return replaced(numerator, {letter: node for node, letter in letters.items()})


def _largest(formulas: list[Formula]) -> Formula:
    return call("max", *formulas) if formulas[1:] else formulas[0]


def _without_n(relations: Condition) -> Condition:
    return tuple(each for each in relations if n.name not in free_symbols(each))
