"""What authors take for granted: that n counts, that log is binary, that ᵀ transposes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derive.documents.manuscript.opaque import is_expectation, symbols_outside
from derive.documents.manuscript.scope import Fact, Standing
from derive.language.defined import rational
from derive.language.definitions import Definition
from derive.language.formula import Call, Formula, Moment, Ranged, Relation, Symbol, call
from derive.language.traversal import Node, free_symbols, map_children, walk
from derive.syntax.latex_reader.tokens import Line, Token

_USUALLY_INTEGERS = re.compile(r"[dijklmnDHKMNT](_.*)?")
_USUALLY_DEVIATIONS = re.compile(r"(sigma|tau|nu|s)(_.*)?")


def may_count(name: str, said: Sequence[object]) -> bool:
    """Whether `name` is usual for an integer, and `said` leaves it room to be one."""
    return bool(_USUALLY_INTEGERS.fullmatch(name)) and not any(is_cap(s, name, 2) for s in said)


def is_cap(said: object, name: str, below: float = float("inf")) -> bool:
    """Whether `said` bounds `name` from above by something that is not plainly at most 0."""
    if not isinstance(said, Relation):
        return False
    said = said.rising()
    if said.sign[0] != "<" or said.left != Symbol(name):
        return False
    value = rational(said.right)
    return 0 < value < below if value is not None else below > 2 and bool(free_symbols(said.right))


def deviations(used: Iterable[Fact]) -> Iterator[tuple[Relation, str]]:
    """Where the prose gives the range of σ², it takes for granted that σ is not negative."""
    for fact in used:
        if isinstance(fact.content, Relation) and fact.standing is not Standing.DIRECTIVE:
            for side in (fact.content.left, fact.content.right):
                match side:
                    case Call("**", (Symbol(name) as root, power)) if rational(power) == 2:
                        if _USUALLY_DEVIATIONS.fullmatch(name):
                            yield root >= 0, fact.where


def may_transpose(link: Relation, said: tuple[Relation, ...]) -> bool:
    """Whether `link` has a power such as w^T, and not only such as (1 - η)^T or γ^T for γ < 1."""

    def may_be_vector(base: Formula) -> bool:
        match base:
            case Symbol(name):
                return not any(is_cap(each, name, 2) for each in said)
            case Call("+" | "-", args):
                return all(map(may_be_vector, args))
            case Call("*", args):
                return any(map(may_be_vector, args))
            case Call("/" | "neg" | "**", args):
                return may_be_vector(args[0])
        return False

    powers = (each.args for each in walk(link) if isinstance(each, Call) and each.name == "**")
    return any(exponent == Symbol("T") and may_be_vector(base) for base, exponent in powers)


def may_average_more(link: Relation, random: frozenset[str]) -> bool:
    """Whether an expectation may run on past its brackets, as in E[X - m]² and E(X + 1)(X - 1)."""
    for node in walk(link):
        match node:
            case Call("**", (Moment("E", (Call("+" | "-"),)), _)):
                return True
            case Call("*" | "/", (Moment("E") | Call("*", (_, Moment("E"))), factor)):
                if random & symbols_outside([factor], is_expectation):
                    return True
    return False


def may_step(link: Relation) -> bool:
    """Whether an extremum, such as over n ≥ 1 or 1 ≤ t ≤ T, may be over the integers alone."""
    extrema = (x for x in walk(link) if isinstance(x, Ranged) and x.operator in ("Sup", "Inf"))
    return any(
        may_count(x.variable, ()) or (x.variable, rational(x.low)) == ("t", 1) for x in extrema
    )


def with_base_two(line: Line) -> Line:
    r"""`line` with `\log_2` for each `\log` that has no base. `\ln` stays as it is."""
    changed: list[Token] = []
    for i, token in enumerate(line):
        changed.append(token._replace(inside=with_base_two(token.inside)))
        if token.text == "log" and not (line[i + 1 :] and line[i + 1].text == "_"):
            changed += (Token("_"), Token("2"))
    return tuple(changed)


def fact_in_bits(fact: Fact) -> Fact:
    match fact.content:
        case Relation() as said if fact.standing is not Standing.DIRECTIVE:
            return replace(fact, content=_in_bits(said))
        case Definition() as said if fact.standing is not Standing.DIRECTIVE:
            return replace(fact, content=replace(said, body=_in_bits(said.body)))
    return fact


def _in_bits(node: Node) -> Node:
    changed = map_children(node, _in_bits)
    if isinstance(changed, Call) and changed.name == "log":
        return call("logb", changed.args[0], 2)
    return changed
