"""What follows from relations: from a chain of them, and from a lemma at other values."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from derive.errors import InputError
from derive.language.claim import Domain
from derive.language.formula import Condition, Formula, Relation, Sign, Symbol, call, equal
from derive.language.traversal import free_symbols, substitute


def joined(links: Sequence[Relation]) -> Relation | None:
    """The relation between the two ends of a chain, or None if the chain implies none."""
    signs = {link.sign for link in links} - {"=="}
    if not links or any(a.right != b.left for a, b in pairwise(links)):
        return None
    # Each sign, with those that imply it in a chain that holds it.
    rules: list[tuple[Sign, set[Sign]]] = [
        ("==", set()),
        ("<=", {"<="}), ("<", {"<=", "<"}), (">=", {">="}), (">", {">=", ">"}),
        ("~~", {"~~"}), ("<~", {"<=", "<", "~~", "<~"}), (">~", {">=", ">", "~~", ">~"}),
    ]  # fmt: skip
    sign = next((sign for sign, allowed in rules if signs <= allowed), None)
    return None if sign is None else Relation(links[0].left, sign, links[-1].right)


def obligations(
    needs: Domain, conclusions: Sequence[Relation], values: Mapping[str, Formula], here: Domain
) -> Condition:
    """What must hold `here` for conclusions that hold on `needs` to hold at `values`."""
    random_here = here.random | here.law_of.keys()
    for name in sorted(needs.symbols | free_symbols(*conclusions)):
        value = values.get(name, Symbol(name))
        if name in needs.law_of:
            parameters = {key: each for key, each in values.items() if key not in needs.law_of}
            law = Domain(laws=needs.laws).substitute(parameters).law_of[name]
            if value != Symbol(name) or here.law_of.get(name) != law:
                raise InputError(f"the lemma needs {name} to have its {law.name} law here too")
        elif name not in needs.random and free_symbols(value) & random_here:
            raise InputError(f"the lemma takes {name} to be a number, and here it is random")
        elif name in needs.fixed and not free_symbols(value) <= here.fixed:
            raise InputError(
                f"the lemma's constant depends on {name}, which must be fixed here too"
            )
    whole = (equal(Symbol(name), call("floor", Symbol(name))) for name in sorted(needs.integers))
    return tuple(substitute(relation, values) for relation in (*whole, *needs.relations))
