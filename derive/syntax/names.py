"""How names are spelled: `α`, `\\alpha` and `alpha` are one symbol."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from derive.errors import InputError, unknown
from derive.language.formula import INFINITY, PI, Call, E, Formula, Number, Symbol
from derive.language.functions import FUNCTIONS

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ",
        (  # noqa: SIM905
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "
            "tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi "
            "Omega"
        ).split(),
        strict=True,
    )
)
CONSTANTS = {"pi": PI, "e": E, "E": E, "oo": INFINITY}
OTHER_SPELLINGS = {
    "ln": "log", "Abs": "abs", "Max": "max", "Min": "min", "ceiling": "ceil", "Gamma": "gamma",
    "arcsin": "asin", "arccos": "acos", "arctan": "atan", "KL": "kl",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """What the author has declared so far. It settles readings such as `f(x)` in LaTeX."""

    functions: Mapping[str, int] = field(default_factory=dict)  # each with its arity
    symbols: frozenset[str] = frozenset()


def named(name: str) -> Formula:
    return CONSTANTS.get(name) or Symbol(name)


def applied(name: str, args: tuple[Formula, ...], vocabulary: Vocabulary) -> Formula:
    """The call `name(args)`, if there is such a function. An author's own comes first."""
    if name in vocabulary.functions:
        arity = vocabulary.functions[name]
    else:
        name = OTHER_SPELLINGS.get(name, name)
        match name, args:
            case "log", (_, _):
                name = "logb"
            case "LambertW", (x, Call("neg", (Number(1),))):
                name, args = "LambertW_lower", (x,)
        if name not in FUNCTIONS:
            if len(name) == 1 or name in GREEK.values() or name in vocabulary.symbols:
                raise InputError(
                    f"'{name}' is not a function; write {name}*(...) for a product, "
                    f"or define {name} with let"
                )
            raise unknown("function", name, [*FUNCTIONS, *vocabulary.functions])
        arity = FUNCTIONS[name].arity
    if len(args) != arity and (arity or len(args) < 2):
        expected = {0: "two or more arguments", 1: "one argument"}.get(arity, f"{arity} arguments")
        raise InputError(f"{name} takes {expected}, not {len(args)}")
    return Call(name, args)
