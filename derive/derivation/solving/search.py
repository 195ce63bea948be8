"""Searches along a line. What they find is only as certain as the test that they are given."""

import math
from collections.abc import Callable
from typing import Any


def walk_back(holds_on: Callable[[int, int], bool], frontier: int) -> int:
    """Lower `frontier` over stretches that hold from end to end, until one integer does not."""
    stride = 1
    while True:
        if holds_on(frontier - stride, frontier - 1):
            frontier, stride = frontier - stride, 2 * stride
        elif stride > 1:
            stride = max(1, stride // 4)
        else:
            return frontier


def minimiser(f: Callable[[float], Any], low: float, high: float) -> float:
    """Of a function with one valley between two positive ends, by golden sections of log(x)."""
    ratio = (math.sqrt(5) - 1) / 2

    def between(a: float, b: float) -> float:
        return a * (b / a) ** ratio

    left, right = between(high, low), between(low, high)
    at_left, at_right = f(left), f(right)
    for _ in range(45):
        if at_left <= at_right:
            high, right, at_right = right, left, at_left
            at_left = f(left := between(high, low))
        else:
            low, left, at_left = left, right, at_right
            at_right = f(right := between(low, high))
    return left if at_left <= at_right else right
