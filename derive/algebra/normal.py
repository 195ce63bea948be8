"""A normal form: one ratio of polynomials in symbols, roots, logarithms, exponentials and the rest.

A formula equals its normal form, which is defined, at every point of the domain where the formula
is defined. A law that needs a sign, such as log(ab) = log a + log b, is used only once that sign
is known. So a formula whose normal form is 0 is 0; the converse may fail.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import comb, factorial, floor, gcd, lcm

from flint import fmpz

from derive.algebra.ratios import (
    GENERATORS,
    Generator,
    Generators,
    OutOfReach,
    Polynomial,
    Ratio,
    scaled,
)
from derive.algebra.rewriting import SPECIAL_VALUES, rewritten
from derive.language.defined import rational
from derive.language.formula import (
    PI,
    Call,
    E,
    Formula,
    Number,
    Relation,
    call,
    equal,
    exp,
    log,
    sqrt,
    unequal,
)
from derive.language.traversal import walk
from derive.numerics.failures import check_time

DEGREE = 48  # a higher power of a generator becomes a generator of its own
_MONOMIAL_DEGREE = 256
_MULTIPLIED_GLADLY, _MULTIPLIED_TERMS = 8, 200  # a larger power of a sum is not multiplied out
_FACTORED_BITS = 64
_ODD = ("atan", "asin", "erf")

Oracle = Callable[[Relation], bool]
"""True only of a relation that holds on the whole domain."""


class NormalForms(Generators):
    """Normal forms over common generators, fitted to `formulas`.

    With x and sqrt(x) among them the generator is sqrt(x), and with exp(t/2) and exp(t/3) it is
    exp(t/6): its grain is 1/6.
    """

    def __init__(self, formulas: Iterable[Formula], known: Oracle) -> None:
        self._known = known
        self._asked: dict[Formula, tuple[Fraction, Fraction]] = {}  # the grain, the largest power
        self._fitting, formulas = True, tuple(formulas)
        for _ in range(4):
            super().__init__()
            self._forms: dict[Formula, Ratio] = {}
            self._refined = False
            for each in formulas:
                self.of(each)
            if not self._refined:
                break
        self._fitting = False

    def of(self, node: Formula) -> Ratio:
        if node not in self._forms:
            check_time()
            self._forms[node] = self._computed(node)
        return self._forms[node]

    def sign(self, ratio: Ratio, strict: bool = False) -> int:
        """1 if `ratio` is known to be at least 0 (above 0 if `strict`), -1 likewise, or else 0."""
        node = self.written(ratio)
        if self._known(node > 0 if strict else node >= 0):
            return 1
        return -self._known(node < 0 if strict else node <= 0)

    def factor_signs(self, ratio: Ratio, strict: bool) -> list[Relation]:
        """The signs on which `core` relies."""
        _, signed, _ = self._signed_factors(ratio, strict, finely=True)
        sizes = ((self.expanded(factor), power) for factor, power in signed)
        return [size > 0 if strict and power > 0 else size >= 0 for size, power in sizes]

    def core(self, ratio: Ratio, strict: bool) -> Polynomial:
        """What is left when factors of known sign are cancelled. If it is at least 0, so is
        `ratio`; if `strict`, the same for above 0."""
        scale, _, unsigned = self._signed_factors(ratio, strict, finely=True)
        odd = [(f, 2 - k % 2) for f, k in unsigned if k % 2 or (strict and k > 0)]
        return _rebuilt(scale, odd).top if scale else ratio.top

    def _computed(self, node: Formula) -> Ratio:
        match node:
            case Number(value):
                return Ratio(value)
            case Call("+", (a, b)):
                return self.reduced(self.of(a) + self.of(b))
            case Call("-", (a, b)):
                return self.reduced(self.of(a) - self.of(b))
            case Call("*", (a, b)):
                return self.reduced(self.of(a) * self.of(b))
            case Call("/", (a, b)):
                return self.reduced(self.of(a) / self.of(b))
            case Call("neg", (a,)):
                return -self.of(a)
            case Call(name, args):
                return self.reduced(self._applied(name, *args))
        return self._exp(Ratio(1)) if node == E else self._atom(node)

    def _applied(self, name: str, *args: Formula) -> Ratio:
        match name, args:
            case "exp", (a,):
                return self._exp(self.of(a))
            case "log", (Call("**", (a, b)),) if self._known(a > 0):  # without multiplying it out
                return self.of(b * log(a))
            case "log", (Call("*", (a, b)),) if has_high_power(args[0]) and self._known(a > 0):
                return self.of(log(a) + log(b))
            case "log", (a,):
                return self._log(self.of(a))
            case "sqrt", (a,):
                return self._root(self.of(a), Fraction(1, 2))
            case "abs", (a,):
                return self._abs(self.of(a))
            case "sin" | "cos", (a,):
                return self._rotation(self.of(a))[name == "sin"]
            case "**", (a, b) if (power := self.of(b).value) is not None:
                if form := self._constant_power(self.of(a), power):
                    return form
            case "**", (a, b) if self._known(a > 0):
                return self._exp(self.reduced(self.of(b) * self._log(self.of(a))))
            case "**", (a, b) if self._is_even(b) and not self._known(a >= 0):
                return self.of(abs(a) ** b)
        forms = [self.of(arg) for arg in args]
        if name in _ODD and forms[0].top.leading_coefficient() < 0:
            return -self._applied(name, self.written(-forms[0]))
        if name == "gamma" and (value := forms[0].value) and value.denominator == 1:
            return (
                Ratio(factorial(int(value) - 1))
                if 0 < value < 1000
                else self._atom(call(name, value))
            )
        node = Call(
            name, tuple(Number(f.value) if f.value is not None else self.written(f) for f in forms)
        )
        shift = next((c for c, piece in forms[-1].pieces() if piece.value), Fraction(0))
        simpler = SPECIAL_VALUES.get(node) or rewritten(node, floor(shift), self._known)
        return self.of(simpler) if simpler else self._atom(node)

    def _constant_power(self, base: Ratio, power: Fraction) -> Ratio | None:
        if base.value is not None and (value := rational(Number(base.value) ** power)) is not None:
            return Ratio(value)
        length = max(1, len(base.top) + len(base.bottom) - 1)
        if abs(power) > (_MONOMIAL_DEGREE if length == 1 and base.value is None else DEGREE):
            return None
        if (
            power.denominator == 1
            and comb(int(abs(power)) + length - 1, length - 1) > _MULTIPLIED_TERMS
            and abs(power) > _MULTIPLIED_GLADLY
        ):
            return self._atom(self.written(base)) ** int(power)
        return self._root(base, power)

    def _is_even(self, node: Formula) -> bool:
        half = self.written(self.of(node / 2))
        return self._known(equal(half, call("floor", half)))

    def _grain(self, base: Formula, power: Fraction) -> Fraction | None:
        """A grain for `base` of which `power` is a modest multiple."""
        old, largest = self._asked.get(base, (abs(power), abs(power)))
        new = Fraction(gcd(old.numerator, power.numerator), lcm(old.denominator, power.denominator))
        largest = max(largest, abs(power))
        if largest / new > DEGREE or (new != old and not self._fitting):
            return None
        self._refined |= new != old
        self._asked[base] = new, largest
        return new

    def _atom(self, base: Formula, power: Fraction = Fraction(1)) -> Ratio:
        """A power of what is not analysed further. It is whole unless `base` is nonnegative."""
        one = self._grain(base, Fraction(1))
        if one and (grain := self._grain(base, power)):
            return self.variable(Generator(base, grain)) ** int(power / grain)
        if power.denominator == 1:
            return self.variable(Generator(base, one or Fraction(1))) ** int(power / (one or 1))
        return self._atom(base) ** floor(power) * self.variable(Generator(base, power % 1))

    def _exp(self, argument: Ratio) -> Ratio:
        result = Ratio(1)
        for scale, piece in argument.pieces():
            match self._meaning(piece):
                case Call("log", (inside,)) if abs(scale) <= DEGREE:
                    result *= self._root(self.of(inside), scale)
                case Call("LambertW" | "LambertW_lower", (u,)) as w if (
                    scale.denominator == 1 and abs(scale) <= DEGREE and self._known(unequal(u, 0))
                ):
                    result *= self.of(u / w) ** int(scale)
                case _:
                    result *= self._exponential(exp(self.written(piece)), scale)
        return self.reduced(result)

    def _exponential(self, base: Formula, power: Fraction) -> Ratio:
        grain = self._grain(base, power) or abs(power)
        return self.variable(Generator(base, grain)) ** int(power / grain)

    def _meaning(self, ratio: Ratio) -> Formula | None:
        generator = self.single(ratio)
        return generator.formula if generator else None

    def _signed_factors(
        self, ratio: Ratio, strict: bool = False, finely: bool = False
    ) -> tuple[Fraction, list[tuple[Polynomial, int]], list[tuple[Polynomial, int]]]:
        """`ratio` as a constant, times nonnegative factors, times factors of unknown sign."""
        scale, factors = ratio.factors(() if finely else self._strides(ratio))
        signed, unsigned = [], []
        for factor, power in factors:
            if sign := self.sign(Ratio(factor), strict and power > 0):
                signed.append((factor * sign, power))
                scale *= sign ** abs(power)
            else:
                unsigned.append((factor, power))
        return scale, signed, unsigned

    def _strides(self, ratio: Ratio) -> list[int]:
        """So that 1 - x is not split in two just because the generator is sqrt(x)."""
        strides = [1] * GENERATORS
        for i in ratio.indices:
            if self.at[i].kind != "exp" and (parts := self.at[i].grain.denominator) > 1:
                powers = (int(m[i]) for side in (ratio.top, ratio.bottom) for m in side.monoms())
                strides[i] = gcd(parts, *powers)
        return strides

    def _log(self, argument: Ratio) -> Ratio:
        scale, signed, unsigned = self._signed_factors(argument)
        if not scale or (scale < 0 and not unsigned):
            raise OutOfReach
        total = Ratio(0)
        for prime, power in _primes(abs(scale)):
            total += Ratio(power) * self._atom(log(prime))
        for factor, power in signed:
            total += Ratio(power) * self._log_of_factor(Ratio(factor))
        if unsigned:
            total += self._atom(log(self.written(_rebuilt(scale, unsigned))))
        return total

    def _log_of_factor(self, factor: Ratio) -> Ratio:
        if generator := self.single(factor):
            match generator.base:
                case Call("exp", (inside,)):
                    return Ratio(generator.grain) * self.of(inside)
                case base if generator.grain != 1:
                    is_atom = generator.equals is None and self._asked.get(base, (1,))[0] != 1
                    whole = self._atom(log(base)) if is_atom else self.of(log(base))
                    return Ratio(generator.grain) * whole
                case Call("LambertW", (u,)) as w:
                    return self.of(log(u) - w)
        match self._meaning(-factor):
            case Call("LambertW" | "LambertW_lower", (u,)) as w:
                return self.of(log(-u) - w)
        return self._atom(log(self.written(factor)))

    def _root(self, base: Ratio, power: Fraction) -> Ratio:
        if power.denominator == 1:
            return self.reduced(base ** int(power))
        if base.value == 0:
            return base
        scale, signed, unsigned = self._signed_factors(base)
        if all(k % 2 == 0 for _, k in unsigned) and scale > 0:
            signed += [(self._abs(Ratio(factor)).top, k) for factor, k in unsigned]
            unsigned = []
        else:  # what stays under the root must be nonnegative, so only nonzero factors leave it
            scale, signed, unsigned = self._signed_factors(base, strict=True)
        result = Ratio(1)
        for factor, k in [(Ratio(p).top, k) for p, k in _primes(abs(scale))] + signed:
            result *= self._root_of_factor(Ratio(factor), k * power)
        if unsigned or scale < 0:
            result *= self._root_of_factor(_rebuilt(scale, unsigned), power)
        return self.reduced(result)

    def _root_of_factor(self, factor: Ratio, power: Fraction) -> Ratio:
        if power.denominator == 1:
            return factor ** int(power)
        if generator := self.single(factor):
            if generator.kind == "exp":
                return self._exponential(generator.base, generator.grain * power)
            if generator.equals is None:
                return self._atom(generator.base, generator.grain * power)
        base = self.written(factor)
        grain = Fraction(1, power.denominator)
        if power.denominator > DEGREE:
            return factor ** floor(power) * self.variable(Generator(base, power % 1))
        grain = self._grain(sqrt(base), grain) or grain  # keyed apart from `base` as an atom
        equals = factor.top if factor.bottom.is_one() else None
        root = self.variable(Generator(base, grain, grain.denominator, equals))
        return factor ** int(power) * root ** int((power - int(power)) / grain)

    def _abs(self, argument: Ratio) -> Ratio:
        if sign := self.sign(argument):
            return Ratio(sign) * argument
        scale, signed, unsigned = self._signed_factors(argument)
        result = Ratio(abs(scale)) * _rebuilt(Fraction(1), signed)
        for factor, power in unsigned:
            size = Generator(abs(self.expanded(factor)), degree=2, equals=factor**2)
            result *= self.variable(size) ** power
        return result

    def _rotation(self, angle: Ratio) -> tuple[Ratio, Ratio]:
        """The cosine and the sine, by the addition formulas."""
        cos, sin = Ratio(1), Ratio(0)
        for scale, piece in angle.pieces():
            (c, s), times = self._turn(self.written(piece), scale)
            for _ in range(abs(times)):
                t = s if times > 0 else -s
                cos, sin = self.reduced(cos * c - sin * t), self.reduced(sin * c + cos * t)
        return cos, sin

    def _turn(self, angle: Formula, scale: Fraction) -> tuple[tuple[Ratio, Ratio], int]:
        """The cosine and sine of a smaller angle, and how often it goes into `scale * angle`."""
        if angle == PI and call("cos", PI / scale.denominator) in SPECIAL_VALUES:
            parts = scale.denominator
            cos, sin = (SPECIAL_VALUES[call(name, PI / parts)] for name in ("cos", "sin"))
            return (self.of(cos), self.of(sin)), scale.numerator % (2 * parts)
        if scale.denominator == 1 and abs(scale) <= DEGREE:
            match angle:
                case Call("atan", (u,)):
                    return (self.of(1 / sqrt(1 + u**2)), self.of(u / sqrt(1 + u**2))), int(scale)
                case Call("asin", (u,)):
                    return (self.of(sqrt(1 - u**2)), self.of(u)), int(scale)
        grain = self._grain(call("sin", angle, 0), scale) or abs(scale)
        cosine = self.variable(Generator(call("cos", scaled(angle, grain))))
        square = (Ratio(1) - cosine * cosine).top
        sine = self.variable(Generator(call("sin", scaled(angle, grain)), degree=2, equals=square))
        return (cosine, sine), int(scale / grain)


class Unexpanded(NormalForms):
    """Keeps each logarithm, root and kl whole: fewer identities show, on fewer generators."""

    def _applied(self, name: str, *args: Formula) -> Ratio:
        return self._atom(call(name, *args)) if name == "kl" else super()._applied(name, *args)

    def _log(self, argument: Ratio) -> Ratio:
        if argument.value is not None or self.single(argument):
            return super()._log(argument)
        return self._atom(log(self.written(argument)))

    def _root(self, base: Ratio, power: Fraction) -> Ratio:
        if power.denominator == 1 or base.value is not None:
            return super()._root(base, power)
        return self.reduced(self._root_of_factor(base, power))


def simplified(node: Formula, known: Oracle = lambda _: False) -> Formula:
    """The normal form of `node` as a short formula, or `node` itself if that is out of reach."""
    try:
        forms = NormalForms([node], known)
        ratio = forms.of(node)
        return min(forms.written(ratio), forms.factored(ratio), key=lambda f: len(list(walk(f))))
    except OutOfReach:
        return node


def has_high_power(node: Formula | Relation) -> bool:
    powers = (rational(p.args[1]) for p in walk(node) if isinstance(p, Call) and p.name == "**")
    return any(power and abs(power) > _MULTIPLIED_GLADLY for power in powers)


def _rebuilt(sign: Fraction, factors: list[tuple[Polynomial, int]]) -> Ratio:
    result = Ratio(1 if sign > 0 else -1)
    for factor, power in factors:
        result *= Ratio(factor) ** power
    return result


def _primes(value: Fraction) -> list[tuple[int, int]]:
    """Factors and their powers. Those of a huge number need not be prime."""
    return [
        (int(prime), sign * int(power))
        for whole, sign in ((value.numerator, 1), (value.denominator, -1))
        for prime, power in (
            fmpz(whole).factor()
            if whole.bit_length() <= _FACTORED_BITS
            else fmpz(whole).factor(trial_limit=100)
        )
    ]
