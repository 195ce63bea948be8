"""Claims one small change away from a false one, the likeliest slips first. These are proposals."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from derive.algebra.folding import ONE, fold, height, without_idle_operation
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
_UNSAID: tuple[tuple[Sign, Fraction | int], ...] = (
    (">=", 0), (">", 0), (">=", 1), ("<=", 1),
    (">=", 2), ("<=", Fraction(1, 2)), (">=", 3), ("<=", 0),
)  # fmt: skip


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
        return isinstance(parent, Call) and parent.name == "**" and parent.args[0] is not self.part

    @property
    def is_summand(self) -> bool:
        """Of a number: whether it is a whole constant term."""
        added = isinstance(self.parent, Call) and self.parent.name in ("+", "-")
        return added and "." not in plain(self.part)


def edits(claim: Claim, points: Sequence[Point]) -> Iterator[Edit]:
    """`claim` has one link. `points` lie in its domain."""
    (link,) = claim.links
    places = _places(link)
    sides, numbers = places[:2], [place for place in places if isinstance(place.part, Number)]

    def stated(new: Relation, change: str) -> Edit:
        return Edit(Claim((new,), claim.domain, claim.rests_on), change)

    def changed(changes: Iterable[tuple[_Place, Formula]]) -> Iterator[Edit]:
        for place, new in changes:
            yield stated(place.put(new), f"{plain(new)} in place of {plain(place.part)}")

    def signed(*signs: Sign) -> Iterator[Edit]:
        others = (sign for sign in signs if sign != link.sign)
        return (stated(replace(link, sign=s), f"{s} in place of {link.sign}") for s in others)

    def assuming(relations: Iterable[Relation]) -> Iterator[Edit]:
        for each in relations:
            narrower = Claim(claim.links, claim.domain.assuming(each), claim.rests_on)
            yield Edit(narrower, f"with the assumption {plain(each)}")

    slips = [(place, new) for place in places for new in _slips(place)]
    # Another constant term makes most inequalities true, and says least about the slip.
    tunable = [p for p in numbers if p.is_exponent or not (link.is_order or p.is_summand)]
    nearby = [(place, new) for place in tunable for new in _nearby(place.part)]
    nearby.sort(key=lambda pair: _distance(pair[0].part, pair[1]))
    close = [pair for pair in nearby if _distance(pair[0].part, pair[1]) <= 1]

    yield from signed(*_WEAKER.get(link.sign, ()))
    if not link.is_order:
        yield from changed((p, new) for p in numbers for new in _tight(p.put(_UNKNOWN), points))
        for side in sides if free_symbols(link) else ():
            yield from changed(
                (side, c * side.part) for c in _tight(side.put(_UNKNOWN * side.part), points)
            )
    yield from changed(slips if link.sign == "==" else ())
    yield from signed(MIRRORED[link.sign])
    yield from assuming(_narrower(claim, Fraction(1, 20)))
    yield from changed(close)
    yield from assuming((*_hypotheses(claim), *_narrower(claim, Fraction(1))))
    yield from changed((*nearby[len(close) :], *slips))
    if link.is_order:
        names = list(map(Symbol, sorted(free_symbols(link))))
        logarithms = [log(y) for x in names for y in (x, 1 / x)]
        yield from changed((side, side.part * each) for side in sides for each in logarithms)
    yield from changed((p, new) for p in numbers if p.is_summand for new in _nearby(p.part))
    yield from signed(*(("<=", ">=") if link.sign == "==" else ()))


def _places(link: Relation) -> list[_Place]:
    """The two sides and then their parts, the right side first: that is where results stand."""

    def inside(parent: Formula | Relation, put: Callable[..., Relation]) -> Iterator[_Place]:
        for i, part in enumerate(children(parent)):
            if (
                isinstance(part, Call)
                and part.name == "/"
                and (value := rational(part)) is not None
            ):
                part = Number(value)
            yield _Place(part, parent, lambda new, i=i: put(_with_child(parent, i, new)))  # type: ignore[misc]

    def below(place: _Place) -> Iterator[_Place]:
        for each in inside(place.part, place.put):
            yield each
            yield from below(each)

    left, right = inside(link, lambda relation: relation)
    return [right, left, *below(right), *below(left)][:_MOST_PLACES]


def _with_child(parent: Formula | Relation, i: int, new: Formula) -> Formula | Relation:
    parts = iter((*children(parent)[:i], new, *children(parent)[i + 1 :]))
    whole = map_children(parent, lambda _: next(parts))  # type: ignore[type-var]
    return without_idle_operation(whole) if new == ONE and isinstance(whole, Call) else whole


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
        yield from (place.part**2, sqrt(place.part), place.part / 2, 2 * place.part)
    if isinstance(place.parent, Relation):
        yield fold(-place.part)


def _nearby(number: Formula) -> list[Formula]:
    """Round numbers near `number`, and its own decimals rounded or moved in the last place."""
    assert isinstance(number, Number)
    size, sign = abs(number.value), -1 if number.value < 0 else 1
    near = {*_ROUND, size + 1, size - 1, *(size * ratio for ratio in _ROUND)}
    found: list[Number] = [
        Number(sign * x)
        for x in near
        if size / 8 <= x <= 8 * size
        and (x.denominator == 1 or (size.denominator > 1 and height(x) < 20))
    ]
    places = len(number.numeral.partition(".")[2])
    for digits in {*range(1, min(places, 6)), places} - {0}:
        scaled = size * 10**digits
        for k in (math.ceil(scaled) - 1, math.floor(scaled) + 1):
            whole, decimals = divmod(k, 10**digits)
            found.append(Number(Fraction(k, 10**digits), f"{whole}.{decimals:0{digits}}"))
    others = [x for x in dict.fromkeys(found) if x != number and x.value]
    others.sort(key=lambda x: (_distance(number, x), x.value))
    return list(others)


def _distance(old: Formula, new: Formula) -> Fraction:
    """0 for the same number, and 1 for its double or its half."""
    a, b = abs(rational(old) or Fraction(0)), abs(rational(new) or Fraction(0))
    return max(a, b) / min(a, b) - 1 if a and b else max(a, b)


def _hypotheses(claim: Claim) -> Iterator[Relation]:
    """What authors leave unsaid."""
    (link,) = claim.links
    names = [Symbol(name) for name in sorted(free_symbols(link) - claim.domain.law_of.keys())]
    for sign, bound in _UNSAID:
        yield from (Relation(x, sign, formula(bound)) for x in names)
    # A name that is a whole side would be bounded by fiat.
    inner = [x for x in names if x not in (link.left, link.right)]
    yield from (a <= b for a, b in permutations(inner[:5], 2))


def _narrower(claim: Claim, reach: Fraction) -> Iterator[Relation]:
    """An assumed bound, moved by at most `reach` of itself."""
    for assumed in claim.domain.relations:
        for place in _places(assumed):
            if isinstance(place.part, Number) and not place.is_exponent and not assumed.is_order:
                near = (x for x in _nearby(place.part) if _distance(place.part, x) <= reach)
                yield from map(place.put, near)
