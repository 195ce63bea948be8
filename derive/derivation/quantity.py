"""A derived quantity in its four forms, with the checked steps that lead to it."""

from __future__ import annotations

from dataclasses import dataclass

from derive.checking.result import Result, Verdict, weakest
from derive.language.claim import Domain
from derive.language.formula import Formula, Sign
from derive.numerics.value import Value


@dataclass(frozen=True, slots=True)
class Move:
    """One step of a derivation: what is done, and the checker's answer to the claim it makes."""

    action: str
    result: Result


@dataclass(frozen=True, slots=True)
class Derivation:
    moves: tuple[Move, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return weakest(move.result.verdict for move in self.moves)

    @property
    def rests_on(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(fact for move in self.moves for fact in move.result.rests_on))

    def then(self, action: str, result: Result) -> Derivation:
        return Derivation((*self.moves, Move(action, result)))


@dataclass(frozen=True, slots=True)
class Quantity:
    """`name sign exact`, such as n >= ... . Forms that do not apply are None."""

    name: str = ""
    sign: Sign = "=="
    exact: Formula | None = None
    order: Formula | None = None  # of the same order on `domain`, whose `fixed` names are held
    number: Value | None = None
    domain: Domain = Domain()
    derivation: Derivation = Derivation()
    notes: tuple[str, ...] = ()
