"""Sends each operator to the method that encloses it."""

from derive.language.formula import Formula
from derive.numerics.balls import Box
from derive.numerics.failures import OutOfReach
from derive.numerics.intervals import Interval


def operate(node: Formula, box: Box) -> Interval:
    raise OutOfReach("this operator cannot be evaluated")
