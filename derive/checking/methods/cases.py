"""Case splits: on max, min, abs and Piecewise, and on an end at which a power or kl degenerates."""

from collections.abc import Iterator

from derive.checking.goal import Goal, Prover, Reduction
from derive.checking.reals.setting import Setting, over_reals
from derive.language.claim import Domain
from derive.language.defined import rational
from derive.language.formula import Call, Condition, Formula, Piecewise, Relation, equal
from derive.language.traversal import Node, children, free_symbols, map_children
from derive.syntax.plain import plain

Case = tuple[Condition, Formula]


@over_reals
def by_cases(goal: Goal, here: Setting, prover: Prover) -> Iterator[Reduction]:
    assumed = [each for each in here.about(goal.relation) if _branching(each, only_cases=True)]
    node = _branching(goal.relation) or (assumed and _branching(assumed[0], only_cases=True))
    if not node:
        return
    goals = []
    for when, value in _cases(node):
        if not any(here.known(each.negated()) for each in when):
            hypotheses = (replaced(each, node, value) for each in here.hypotheses)
            domain = Domain(integers=here.integers).assuming(*hypotheses, *when)
            goals.append(Goal(replaced(goal.relation, node, value), domain))
    yield Reduction("cases", f"Take each case of {plain(node)}", tuple(goals), is_equivalent=True)


@over_reals
def at_degenerate_ends(goal: Goal, here: Setting, prover: Prover) -> Iterator[Reduction]:
    """x**p and kl(p, q) turn into logarithms once x = 0, p = 0 and p = 1 are set apart."""
    for node in unguarded(goal.relation, *here.about(goal.relation)):
        match node:
            case Call("**", (x, p)) if rational(p) is None and here.known(x >= 0):
                insides = [x > 0]
            case Call("kl", (p, _)):
                insides = [p > 0, p < 1]
            case _:
                continue
        for inside in insides:
            end = equal(inside.left, inside.right)
            if free_symbols(end) and end not in here.hypotheses and not here.known(inside):
                goals = here.goal(goal.relation, end), here.goal(goal.relation, inside)
                yield Reduction(
                    "cases", f"Either {plain(end)} or {plain(inside)}", goals, is_equivalent=True
                )
                return


def unguarded(*nodes: Formula | Relation) -> Iterator[Formula | Relation]:
    """The parts that are defined wherever `nodes` are: all but those inside a Piecewise."""
    for node in nodes:
        yield node
        if not isinstance(node, Piecewise):
            yield from unguarded(*children(node))


def replaced(node: Node, old: Formula, new: Formula) -> Node:
    """In a formula that binds no variable."""
    return new if node == old else map_children(node, lambda part: replaced(part, old, new))  # type: ignore[return-value]


def _branching(node: Relation, only_cases: bool = False) -> Formula | None:
    """An innermost one, since parts come after their parents."""
    for part in reversed(list(unguarded(node))):
        match part:
            case Piecewise():
                return part
            case Call("abs" | "max" | "min") if not only_cases:
                return part
    return None


def _cases(node: Formula) -> Iterator[Case]:
    """Conditions that cover every point at which `node` is defined, and its value under each."""
    match node:
        case Call("abs", (x,)):
            yield from (((x >= 0,), x), ((x <= 0,), -x))
        case Call(name, args):
            for a in args:
                yield tuple(a >= b if name == "max" else a <= b for b in args if b != a), a
        case Piecewise(((value, when), *rest)):
            yield when, value
            for i, failed in enumerate(when if rest else ()):
                later = rest[0][0] if not rest[0][1] else Piecewise(tuple(rest))
                yield (*when[:i], failed.negated()), later
