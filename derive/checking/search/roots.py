"""Where two formulas meet, solved for one name by undoing operations. These are proposals."""

from collections.abc import Callable
from itertools import zip_longest

from derive.algebra.folding import ONE, ZERO, fold
from derive.language.formula import PI, Call, Formula, Number, Symbol, call, exp, formula, log, sqrt
from derive.language.traversal import free_symbols

_INVERSES: dict[str, Callable[[Formula], tuple[Formula, ...]]] = {
    "neg": lambda y: (-y,),
    "abs": lambda y: (y, -y),
    "exp": lambda y: (log(y),),
    "log": lambda y: (exp(y),),
    "sqrt": lambda y: (y**2,),
    "floor": lambda y: (y,),
    "ceil": lambda y: (y,),
    "sin": lambda y: (call("asin", y), PI - call("asin", y)),
    "cos": lambda y: (call("acos", y), -call("acos", y), 2 * PI - call("acos", y)),
    "tan": lambda y: (call("atan", y),),
    "asin": lambda y: (call("sin", y),),
    "acos": lambda y: (call("cos", y),),
    "atan": lambda y: (call("tan", y),),
    "sinh": lambda y: (log(y + sqrt(y**2 + 1)),),
    "cosh": lambda y: (log(y + sqrt(y**2 - 1)), log(y - sqrt(y**2 - 1))),
    "tanh": lambda y: (log((1 + y) / (1 - y)) / 2,),
}


def solutions(left: Formula, right: Formula, name: str) -> tuple[Formula, ...]:
    """Values of `name` at which `left` may equal `right`."""
    if name not in free_symbols(left):
        left, right = right, left
    if name in free_symbols(right):
        left, right = left - right, ZERO
    return tuple(dict.fromkeys(map(fold, _undo(left, fold(right), name))))


def _undo(f: Formula, y: Formula, name: str) -> list[Formula]:
    """Solutions of f = y, where y is free of `name`."""
    if f == Symbol(name):
        return [y]
    if not isinstance(f, Call):
        return []
    moving = [arg for arg in f.args if name in free_symbols(arg)]
    if f.name in ("max", "min") or (f.name == "*" and y == ZERO):
        return [x for arg in moving for x in _undo(arg, y, name)]
    if len(moving) == 1:
        values = _operand(f, moving[0] is f.args[0], y)
        return [x for value in values for x in _undo(moving[0], fold(value), name)]
    if moving and f.name == "/":
        return _undo(f.args[0] if y == ZERO else f.args[0] - y * f.args[1], ZERO, name)
    match _coefficients(f - y, name):
        case [c, b]:
            return [-c / b]
        case [c, b, a]:
            root = sqrt(b**2 - 4 * a * c)
            return [(root - b) / (2 * a), -(root + b) / (2 * a)]
    return []


def _operand(f: Call, first: bool, y: Formula) -> tuple[Formula, ...]:
    """The values of the first operand of `f`, or else of the second, that make it y."""
    other = f.args[-1 if first else 0]
    match f.name:
        case "+":
            return (y - other,)
        case "-":
            return (y + other if first else other - y,)
        case "*":
            return (y / other,)
        case "/":
            return (y * other if first else other / y,)
        case "**" if not first:
            return (log(y) / log(other),)
        case "**":
            root = sqrt(y) if other == formula(2) else y ** (1 / other)
            if isinstance(other, Number) and other.value.denominator == 1:
                return (root, -((-y) ** (1 / other)) if other.value % 2 else -root)
            return (root,)
    return _INVERSES[f.name](y) if f.name in _INVERSES else ()


def _coefficients(f: Formula, name: str) -> list[Formula] | None:
    """Of `f` as a polynomial of degree at most 2 in `name`, the constant first."""
    if name not in free_symbols(f):
        return [f]
    match f:
        case Symbol():
            return [ZERO, ONE]
        case Call("neg", (a,)):
            return _coefficients(0 - a, name)
        case Call("**", (a, Number(value))) if value == 2:
            return _coefficients(a * a, name)
        case Call("+" | "-" | "*" | "/" as operation, (a, b)):
            p = _coefficients(a, name)
            if not p or not (q := _coefficients(b, name)):
                return None
            if operation in "+-":
                found = [call(operation, *pair) for pair in zip_longest(p, q, fillvalue=ZERO)]
            elif operation == "/":
                found = [c / b for c in p] if len(q) == 1 else []
            else:
                found = [ZERO] * (len(p) + len(q) - 1)
                for i, c in enumerate(p):
                    for j, d in enumerate(q):
                        found[i + j] += c * d
            found = list(map(fold, found))
            while len(found) > 1 and found[-1] == ZERO:
                found.pop()
            return found if 0 < len(found) <= 3 else None
    return None
