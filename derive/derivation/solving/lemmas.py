"""The general facts by which an inequality is peeled. The checker proves each before it is used."""

from dataclasses import dataclass, replace

from derive.algebra.parts import total
from derive.language.claim import Claim, Domain
from derive.language.formula import (
    PI,
    Condition,
    E,
    Formula,
    Relation,
    Symbol,
    call,
    exp,
    formula,
    log,
    sqrt,
    symbols,
)
from derive.language.traversal import substitute

# u and v stand for parts that hold the unknown.
u, v, a, b, c, p = symbols("u v a b c p")


@dataclass(frozen=True, slots=True)
class Lemma:
    """`goal` follows from `needs`, where `given` holds. Both are written with `<=`."""

    action: str
    goal: Relation
    needs: Condition
    given: Condition = ()

    @property
    def claim(self) -> Claim:
        """If one side is only replaced by a bound on it, that bound is all there is to prove."""
        goal, (need, *more), given = self.goal, self.needs, Domain().assuming(*self.given)
        if not more and goal.right == need.right == c:
            return Claim((goal.left <= need.left,), given)
        if not more and goal.left == need.left == c:
            return Claim((need.right <= goal.right,), given)
        return Claim((goal,), given.assuming(*self.needs))

    def strictly(self) -> "Lemma":
        """The same with `<`, in the goal and in what it needs."""
        goal, *needs = (replace(each, sign="<") for each in (self.goal, *self.needs))
        return replace(self, goal=goal, needs=tuple(needs))

    def at(self, values: dict[str, Formula]) -> "Lemma":
        needs, given = (
            tuple(substitute(each, values) for each in part) for part in (self.needs, self.given)
        )
        return Lemma(self.action, substitute(self.goal, values), needs, given)


def _of(name: str, *args: Formula) -> Formula:
    return call(name, *(args or (u,)))


_ZERO = formula(0)
REARRANGE = Lemma("rearrange", u <= c, (u <= c,))
CLEAR = replace(REARRANGE, action="clear the denominators")
LOGARITHMS = Lemma("take logarithms", u <= c, (log(u) <= log(c),), (u > 0, c > 0))
DROP = Lemma("drop a term that only helps", u - v <= c, (u <= c,), (v >= 0,))

POWERS = (
    Lemma("undo the power", u**p <= c, (u <= c ** (1 / p),), (p > 0, u >= 0, c >= 0)),
    Lemma("undo the power", c <= u**p, (c ** (1 / p) <= u,), (p > 0, c >= 0)),
    Lemma("undo the power", c <= u**p, (_of("max", c, _ZERO) ** (1 / p) <= u,), (p > 0,)),
)

# A monotone function against a constant.
INVERSES = (
    Lemma("exponentiate", log(u) <= c, (u <= exp(c),)),
    Lemma("exponentiate", c <= log(u), (exp(c) <= u,)),
    Lemma("invert tanh", _of("tanh") <= c, (2 * u <= log((1 + c) / (1 - c)),), (c > -1, c < 1)),
    Lemma("invert tanh", c <= _of("tanh"), (log((1 + c) / (1 - c)) <= 2 * u,), (c > -1, c < 1)),
    Lemma("invert atan", _of("atan") <= c, (u <= _of("tan", c),), (c > -PI / 2, c < PI / 2)),
    Lemma("invert atan", c <= _of("atan"), (_of("tan", c) <= u,), (c > -PI / 2, c < PI / 2)),
    Lemma(
        "invert the divergence",
        c <= _of("kl", a, u),
        (_of("kl_inverse", a, c) <= u,),
        (a >= 0, a < 1, c >= 0),
    ),
    Lemma(
        "invert the divergence",
        _of("kl_inverse", a, u) <= c,
        (u <= _of("kl", a, c),),
        (a >= 0, a < c, c < 1),
    ),
)

# A function against anything: c may hold the unknown too.
BOUNDS = (
    Lemma("bound each side of the maximum", _of("max", u, v) <= c, (u <= c, v <= c)),
    Lemma("bound each side of the minimum", c <= _of("min", u, v), (c <= u, c <= v)),
    Lemma("bound both signs", abs(u) <= c, (u <= c, -u <= c)),
    *(Lemma("keep one side of the minimum", _of("min", u, v) <= c, (w <= c,)) for w in (u, v)),
    *(Lemma("keep one side of the maximum", c <= _of("max", u, v), (c <= w,)) for w in (u, v)),
    *(Lemma("keep one sign", c <= abs(u), (c <= w,)) for w in (u, -u)),
    Lemma("bound the floor", _of("floor") <= c, (u <= c,)),
    Lemma("bound the floor", c <= _of("floor"), (c <= u - 1,)),
    Lemma("bound the ceiling", _of("ceil") <= c, (u + 1 <= c,)),
    Lemma("bound the ceiling", c <= _of("ceil"), (c <= u,)),
    Lemma("bound the normal tail", _of("erfc") <= c, (exp(-(u**2)) <= c,), (u >= 0,)),
    Lemma("bound the normal tail", c <= _of("erf"), (c <= 1 - exp(-(u**2)),), (u >= 0,)),
    Lemma(
        "bound a sum by twice its larger term",
        log(u + v) <= c,
        (log(2 * u) <= c, log(2 * v) <= c),
        (u > 0, v > 0),
    ),
    Lemma("bound the logarithm by its tangent", log(u) <= c, (u - 1 <= c,)),
    Lemma("bound the logarithm from below", c <= log(u), (c <= 1 - 1 / u,)),
)

QUADRATIC = Lemma(
    "solve the quadratic",
    b * u + c <= a * u**2,
    ((b + sqrt(b**2 + 4 * a * c)) / (2 * a) <= u,),
    (a > 0, b**2 + 4 * a * c >= 0),
)


def _lower_root(level: Formula) -> Formula:
    return -_of("LambertW_lower", -1 / level)


# A*log(u) + B + C*u <= 0, by the signs of A and C. Here a is exp(b).
# The larger root of log(a*u) = u is on the lower branch.
_POSITIVE = (u > 0, a > 0)
_LOWER, _PRINCIPAL = "use the lower Lambert branch", "use Lambert's function"
_ROOT = _of("LambertW", 1 / a)
LAMBERT = {
    (1, -1): (
        Lemma(_LOWER, log(a * u) <= u, (_lower_root(a) <= u,), (a >= E,)),
        Lemma(_LOWER, log(a * u) <= u, (_lower_root(_of("max", a, E)) <= u,), _POSITIVE),
    ),
    (1, 1): (Lemma(_PRINCIPAL, log(a * u) + u <= 0, (u <= _ROOT,), _POSITIVE),),
    (-1, -1): (Lemma(_PRINCIPAL, log(a * u) + u >= _ZERO, (u >= _ROOT,), _POSITIVE),),
}
TANGENTS = {
    (1, -1): (Lemma("bound log(u) by u/2", log(u) + b <= u, (2 * b <= u,), (u > 0,)),),
    (1, 1): (Lemma("bound log(u) by 0", log(u) + b + u <= 0, (u <= 1, u <= -b), (u > 0,)),),
    (-1, -1): (Lemma("bound log(u) by 0", log(u) + b + u >= _ZERO, (formula(1) <= u, -b <= u)),),
}
NOT_ELEMENTARY = (QUADRATIC.action, _LOWER, _PRINCIPAL)


def shares(count: int) -> Lemma:
    """A sum of `count` terms, named u_0, u_1, ..., is small if each is."""
    terms = [Symbol(f"u_{i}") for i in range(count)]
    needs = tuple(term <= c / count for term in terms)
    return Lemma(f"give each term 1/{count} of the bound", total(terms) <= c, needs)
