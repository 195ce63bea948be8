"""Names that abbreviate formulas, and their expansion within the limits on size."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from derive import limits
from derive.errors import InputError
from derive.language.formula import Call, Formula, Relation, Symbol
from derive.language.functions import FUNCTIONS
from derive.language.traversal import (
    BINDERS,
    Node,
    children,
    free_symbols,
    fresh_name,
    map_children,
    substitute,
    walk,
)


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    parameters: tuple[str, ...]
    body: Formula

    @property
    def head(self) -> Formula:
        args = tuple(map(Symbol, self.parameters))
        return Call(self.name, args) if args else Symbol(self.name)


def expand(node: Node, definitions: Mapping[str, Definition]) -> Node:
    """`node` with every defined name and built-in abbreviation written out."""
    return _Expansion(definitions).of(node)


def checked_size(node: Node) -> Node:
    level: list[Formula | Relation] = [node]
    nodes = 0
    for _ in range(limits.FORMULA_DEPTH):
        nodes += len(level)
        if nodes > limits.FORMULA_NODES:
            raise InputError(f"a formula has more than {limits.FORMULA_NODES:,} parts")
        if not (level := [child for parent in level for child in children(parent)]):
            return node
    raise InputError(f"a formula has more than {limits.FORMULA_DEPTH} operations in a row")


class _Expansion:
    def __init__(self, definitions: Mapping[str, Definition]) -> None:
        self.definitions = definitions
        self.done: dict[str, Definition] = {}
        self.open: list[str] = []

    def of(self, node: Node) -> Node:
        values = {
            name: self.expanded(name).body
            for name in sorted(free_symbols(node) & self.definitions.keys())
            if not self.definitions[name].parameters
        }
        if values:
            node = checked_size(substitute(node, values))
        return checked_size(self.calls(node))

    def calls(self, node: Node) -> Node:
        if isinstance(node, BINDERS) and node.variable in self.read_by_functions(node.body):
            # In Integral(f(y), (x, 0, 1)) with f(u) = u*x, the x of f is not the bound one.
            taken = self.read_by_functions(node.body) | free_symbols(node.body)
            variable = fresh_name(node.variable, taken)
            body = substitute(node.body, {node.variable: Symbol(variable)})
            node = replace(node, body=body, variable=variable)
        node = map_children(node, self.calls)
        if not isinstance(node, Call):
            return node
        if self.is_function(node.name):
            definition = self.expanded(node.name)
            if len(node.args) != len(definition.parameters):
                raise InputError(f"{node.name} is redefined with another number of arguments")
            values = dict(zip(definition.parameters, node.args, strict=True))
            return checked_size(substitute(definition.body, values))
        abbreviates = FUNCTIONS[node.name].abbreviates if node.name in FUNCTIONS else None
        return abbreviates(*node.args) if abbreviates else node

    def is_function(self, name: str) -> bool:
        return name in self.definitions and bool(self.definitions[name].parameters)

    def read_by_functions(self, node: Formula) -> frozenset[str]:
        """The free symbols that the defined functions called in `node` bring with them."""
        called = {each.name for each in walk(node) if isinstance(each, Call)}
        functions = [self.expanded(name) for name in sorted(called) if self.is_function(name)]
        return frozenset().union(*(free_symbols(f.body) - set(f.parameters) for f in functions))

    def expanded(self, name: str) -> Definition:
        if name in self.open:
            raise InputError(f"{name} is defined in terms of itself")
        if len(self.open) > limits.NESTING:
            raise InputError(f"definitions are nested more than {limits.NESTING} deep")
        if name not in self.done:
            self.open.append(name)
            definition = self.definitions[name]
            # No text can spell these names, so no other definition's symbol can be taken for one.
            private = {each: Symbol(f"{each}#{name}") for each in definition.parameters}
            body = self.of(substitute(definition.body, private))
            self.done[name] = Definition(name, tuple(p.name for p in private.values()), body)
            self.open.pop()
        return self.done[name]
