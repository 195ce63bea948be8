"""Claims one small change away from a false one, the likeliest slips first. These are proposals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from derive.checking.folding import ONE, fold, height
from derive.checking.search.plans import Point
from derive.checking.search.roots import solutions
from derive.language.claim import Claim
from derive.language.defined import rational
from derive.language.formula import (
    MIRRORED,
    Call,
    Formula,
    Number,
    Relation,
    Sign,
    Symbol,
    formula,
    log,
    sqrt,
)
from derive.language.traversal import children, free_symbols, map_children
from derive.numerics.exact import exact
from derive.syntax.plain import plain

_UNKNOWN = Symbol("?")  # no user can type this name
_MOST_PLACES = 80
_WEAKER: dict[Sign, tuple[Sign, ...]] = {"<": ("<=",), ">": (">=",), "~~": ("<~", ">~")}
_ROUND = tuple(map(Fraction, ("1/8", "1/4", "1/3", "1/2", "2/3", "1", "3/2", "2", "3", "4", "8")))


class Edit(NamedTuple):
    claim: Claim
    change: str  # in words


class _Place(NamedTuple):
    """A part of a relation, and the relation with something else there."""

    part: Formula
    parent: Formula | Relation
    put: Callable[[Formula], Relation]

    @property
    def is_exponent(self) -> bool:
        parent = self.parent
        return isinstance(parent, Call) and parent.name == "**" and parent.args[1] is self.part


def edits(claim: Claim, points: Sequence[Point]) -> Iterator[Edit]:
    """`claim` has one link. `points` lie in its domain."""
    (link,) = claim.links
    places = _places(link)
    numbers = [place for place in places if isinstance(place.part, Number)]

    def stated(new: Relation, change: str) -> Edit:
        return Edit(Claim((new,), claim.domain, claim.rests_on), change)

    def changed(place: _Place, new: Formula) -> Edit:
        return stated(place.put(new), f"{plain(new)} in place of {plain(place.part)}")

    def signed(*signs: Sign) -> Iterator[Edit]:
        others = (sign for sign in signs if sign != link.sign)
        return (stated(replace(link, sign=s), f"{s} in place of {link.sign}") for s in others)

    yield from signed(*_WEAKER.get(link.sign, ()))
    exponents = [place for place in numbers if place.is_exponent]
    if not link.is_order:
        yield from (
            changed(place, new) for place in numbers for new in _tight(place.put(_UNKNOWN), points)
        )
    if link.sign == "==":
        yield from (changed(place, new) for place in places for new in _slips(place))
    yield from signed(MIRRORED[link.sign])
    if not link.is_order:
        nearby = [(place, new) for place in numbers for new in _nearby(place.part)]
        nearby.sort(key=lambda pair: _distance(pair[0].part, pair[1]))
        close = [pair for pair in nearby if _distance(pair[0].part, pair[1]) <= 1.01]
        yield from (changed(*pair) for pair in close)
    yield from _hypotheses(claim)
    if link.is_order:
        yield from (changed(place, new) for place in exponents for new in _nearby(place.part))
    else:
        yield from (changed(*pair) for pair in nearby[len(close) :])
        for side in places[:2]:
            factors = (*_tight(side.put(_UNKNOWN * side.part), points), *map(formula, (2, 4)))
            yield from (changed(side, c * side.part) for c in factors)
            yield from (changed(side, side.part / c) for c in (2, 4))
    yield from (changed(place, new) for place in places for new in _slips(place))
    for side in places[:2] if link.is_order else ():
        for x in map(Symbol, sorted(free_symbols(link))):
            yield from (changed(side, side.part * log(y)) for y in (x, 1 / x))
    yield from signed("<=", ">=") if link.sign == "==" else ()


def _places(link: Relation) -> list[_Place]:
    """The two sides and then their parts, the right side first: that is where results stand."""

    def inside(parent: Formula | Relation, put: Callable[..., Relation]) -> Iterator[_Place]:
        for i, part in enumerate(children(parent)):
            yield _Place(part, parent, lambda new, i=i: put(_with_child(parent, i, new)))  # type: ignore[misc]

    def below(place: _Place) -> Iterator[_Place]:
        for each in inside(place.part, place.put):
            if (value := rational(each.part)) is not None and not isinstance(each.part, Number):
                yield each._replace(part=Number(value))
            else:
                yield each
                yield from below(each)

    left, right = inside(link, lambda relation: relation)
    return [right, left, *below(right), *below(left)][:_MOST_PLACES]


def _with_child(parent: Formula | Relation, i: int, new: Formula) -> Formula | Relation:
    parts = iter((*children(parent)[:i], new, *children(parent)[i + 1 :]))
    return map_children(parent, lambda _: next(parts))  # type: ignore[type-var]


def _tight(relation: Relation, points: Sequence[Point]) -> Iterator[Formula]:
    """Values of the unknown that make the sides equal, and are the same at each point."""
    for solution in solutions(relation.left, relation.right, _UNKNOWN.name) if points else ():
        values = [value for point in points if (value := exact(solution, point)) is not None]
        if len(set(values)) == 1 and len(values) >= min(2, len(points)) and values[0]:
            yield Number(values[0])


def _slips(place: _Place) -> Iterator[Formula]:
    """A sign or an exponent that may have been lost."""
    match place.part:
        case Call("+" | "-" as name, (a, b)):
            yield a - b if name == "+" else a + b
        case Call("neg" | "sqrt", (a,)):
            yield a
        case Call("max" | "min" as name, args):
            yield Call("min" if name == "max" else "max", args)
        case Number(value) if place.is_exponent:
            yield from (Number(new) for new in (value + 1, value - 1, -value))
    if free_symbols(place.part) and not place.is_exponent:
        yield from (place.part**2, sqrt(place.part))
    if isinstance(place.parent, Relation):
        yield fold(-place.part)


def _nearby(number: Formula) -> list[Formula]:
    """Round numbers near `number`, and its own decimals rounded or moved in the last place."""
    assert isinstance(number, Number)
    size, sign = abs(number.value), -1 if number.value < 0 else 1
    scaled = (size * ratio for ratio in (2, Fraction(1, 2), 4, Fraction(1, 4)))
    near = {*_ROUND, size + 1, size - 1, *(x for x in scaled if height(x) < 10**4)}
    found = [Number(sign * x) for x in near if x > 0 and (not size or size / 8 <= x <= 8 * size)]
    if "." in number.numeral:
        places = len(number.numeral.partition(".")[2])
        for digits in {*range(min(places, 6)), places}:
            unit = Fraction(1, 10**digits)
            for k in (
                (size // unit - (size % unit == 0), size // unit + 1)
                if "e" not in number.numeral.lower()
                else ()
            ):
                found.append(
                    Number(
                        k * unit, f"{k // 10**digits}.{k % 10**digits:0{digits}}" if digits else ""
                    )
                )
    return sorted(
        (x for x in dict.fromkeys(found) if x != number and x.value),
        key=lambda x: (_distance(number, x), x.value),
    )


def _distance(old: Formula, new: Formula) -> Fraction:
    """0 for the same number, and 1 for its double or its half."""
    a, b = abs(rational(old) or Fraction(0)), abs(rational(new) or Fraction(0))
    return max(a, b) / min(a, b) - 1 if a and b else max(a, b)


def _hypotheses(claim: Claim) -> Iterator[Edit]:
    """One more assumption, or a narrower range."""
    domain, (link,) = claim.domain, claim.links
    names = [Symbol(name) for name in sorted(free_symbols(link) - domain.law_of.keys())]
    half = Fraction(1, 2)
    tests: tuple[Callable[[Formula], Relation], ...] = (
        lambda x: x >= 0, lambda x: x > 0, lambda x: x >= ONE, lambda x: x <= ONE,
        lambda x: x >= 2, lambda x: x <= half, lambda x: x >= 3, lambda x: x <= 0,
    )  # fmt: skip
    added = [test(x) for test in tests for x in names]
    added += [a <= b for a, b in permutations(names[:5], 2)]
    for relation in added:
        narrower = Claim(claim.links, domain.assuming(relation), claim.rests_on)
        yield Edit(narrower, f"with the assumption {plain(relation)}")
