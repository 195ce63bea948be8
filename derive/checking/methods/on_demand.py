"""The methods that need SymPy, which is slow to import. Each is loaded by its first goal."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module

from derive.checking.goal import Goal, Method, Prover, Reduction
from derive.errors import InputError
from derive.language.derivative import NotSmooth
from derive.language.formula import Call, Formula, Ranged, Relation
from derive.language.moments import has_moment
from derive.language.traversal import BINDERS, free_symbols, walk

GAMMA_FAMILY = ("gamma", "loggamma", "digamma", "factorial", "binomial")


def is_random(goal: Goal) -> bool:
    domain = goal.domain
    return bool(domain.random or domain.laws) or has_moment(goal.relation, *domain.relations)


def recursive_names(relation: Relation) -> frozenset[str]:
    """The names in limits of sums, in exponents and in factorials."""
    places: list[Formula] = []
    for part in walk(relation):
        match part:
            case Ranged("Sum", _, _, low, high):
                places += low, high
            case Call("**", (_, exponent)):
                places.append(exponent)
            case Call(name, args) if name in GAMMA_FAMILY:
                places += args
    return free_symbols(*places)


def _has_value(goal: Goal) -> bool:
    nodes = goal.relation, *goal.domain.relations
    named = bool(goal.domain.laws) and has_moment(*nodes)
    return named or any(isinstance(part, BINDERS) for part in walk(*nodes))


def _mentions(*names: str) -> Callable[[Goal], bool]:
    return lambda goal: any(
        (isinstance(part, Ranged) and part.operator in names)
        or (isinstance(part, Call) and part.name in names)
        for part in walk(goal.relation)
    )


def _loaded(name: str, applies: Callable[[Goal], object], random: bool = False) -> Method:
    """The function `name` of the module `name`. Few may see a goal about `random` variables."""

    def method(goal: Goal, prover: Prover) -> Iterator[Reduction]:
        if applies(goal) and (random or not is_random(goal)):
            # SymPy may leave the reals, or answer with a function that the language lacks.
            with suppress(InputError, NotSmooth):
                yield from getattr(import_module(f"{__package__}.{name}"), name)(goal, prover)

    return method


closed_forms = _loaded("closed_forms", _has_value, random=True)
expectation = _loaded("expectation", is_random, random=True)
extrema = _loaded("extrema", _mentions("Sup", "Inf"), random=True)
comparison = _loaded("comparison", _mentions("Integral", "Sum"))
sum_bounds = _loaded("sum_bounds", _mentions("Sum"))
induction = _loaded("induction", lambda goal: goal.domain.integers & recursive_names(goal.relation))
factorials = _loaded("factorials", _mentions(*GAMMA_FAMILY))
