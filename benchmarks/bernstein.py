"""The Bernstein tools against reference values, and their cost beside mpmath and the csv module.

Usage: python benchmarks/bernstein.py SHARED_FOLDER
"""

import random
import re
import sys
import tempfile
import tomllib
from bisect import bisect
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from pathlib import Path

from measure import DERIVE, print_table, whole_process

import derive
from theorems.bernstein import constants
from theorems.bernstein.comparison import Comparison, Row

LAWS = ("Normal(0,1)", "Cauchy(0,1)", "Laplace(0,1)", "StudentT(3)", "Uniform(0,1)")
LAWS += ("Exponential(1)", "ChiSquare(1)", "Bernoulli(0.1)", "Poisson(3)")
# One uncertified norm, of the normal law.
MPMATH = (
    "from mpmath import *; mp.dps = 15;"
    "findroot(lambda t: 2*quad(lambda x: exp(t*x)*npdf(x), [0, inf]) - 2, 0.7)"
)
CSV = (
    "import csv, sys; sum(float(row[1]) for row in csv.reader(open(sys.argv[1])) if row[0] != 'id')"
)
# The reference's words for a quantity: the theorem, what it is applied to, and the constant.
ALIASES = {
    "psi1(f - Ef)": "N, Theorem 5 applied to f - Ef",
    "psi1(f)": "N, Theorem 5 applied to f",
    "psi1((f - Ef)^2 - Var)": "N, Theorem 6 (22)",
    "L(eps) of (20)": "L, Theorem 6 (19)",
}
SAMPLE = ("n = 1000", "x = log(20)", "h(u) = (1 + u)*log(1 + u) - u")
# The third-order term of (11) bounds M from below. That is attained, except for the exponential
# law, where M is what (11) asks for as the Laplace transform diverges.
LEAST_M = "E[(X - E[X])**3]/(3*Var[X])"
EXPONENTIAL_M = "Limit(1/t - t/(2*(-t - log(1 - t))), t, 1, -)"
TAIL = "Sum(binomial(n, k)*0.1**k*0.9**(n - k), (k, {}, n))"
BESIDE = {
    "c_B, smallest": "Var[X]",
    "M, smallest.*Exponential": EXPONENTIAL_M,
    "radius, smallest.*Exponential": f"sqrt(2*x/n) + {EXPONENTIAL_M}*x/n",
    "M, smallest": LEAST_M,
    "radius, smallest": f"sqrt(2*Var[X]*x/n) + {LEAST_M}*x/n",
    "radius, Hoeffding": "2*n*r**2 >= x",
    "radius, Bennett": "n*0.09/0.81*h(0.9*r/0.09) >= x",
    "radius, exact Chernoff.*Bernoulli": "n*kl(0.1 + r, 0.1) >= x",
    "radius, exact Chernoff.*Exponential": "n*(r - log(1 + r)) >= x",
    "radius, exact Chernoff.*Poisson": "3*n*h(r/3) >= x",
    "radius, exact Chernoff.*Normal": "n*r**2/2 >= x",
    "radius, exact quantile.*Normal": "exp(-x) >= erfc(r*sqrt(n/2))/2",
    "radius, exact quantile.*Exponential": "1 - exp(-x) <= ball_mass(2*n, 0, 1, sqrt(2*n*(1 + r)))",
    "P.*k=115": TAIL.format(116),
    "P.*k=116": TAIL.format(117),
    "least constant K": "Inf(2/3*(sqrt(t/(1 - t)) + sqrt(1/(2*t)))**2*sqrt(2), (t, 1/10, 9/10))",
}


@cache
def compared(law: str, eps: str, level: str) -> Comparison:
    return constants(law, digits=30, n=1000, x="log(20)", eps=eps, L=level)


def outcome(entry: dict[str, str]) -> str:
    quantity = ALIASES.get(entry["quantity"], entry["quantity"])
    chosen = dict(re.findall(r"\b(eps|L|p)=([\d.]+)", entry["parameters"]))
    law = "".join(re.findall(r"law=(\w+\(.*?\))", entry["parameters"]))
    if entry["value"] == "not applicable" and re.search("Hoeffding|Bennett", quantity):
        quantity = "Theorem 4"  # which also needs f to be bounded above
    if quantity.startswith("largest constant K"):
        return agreement(at_the_optimum(constant_needed, chosen["p"]), entry)
    asked = re.match(r"(?:(\S+), )?Theorem (\d)( \(19\))?.*?(f - Ef)?(?:, best (\w+))?$", quantity)
    if not asked:
        return agreement(by_formula(f"{quantity}: {entry['parameters']}", law), entry)
    key = asked[2] + "a" * bool(asked[3]), "f - E[f]" if asked[4] else "f"

    def row(**at: object) -> Row:
        at = {"eps": "0.1", "L": "1"} | chosen | at
        rows = compared(law, str(at["eps"]), str(at["L"])).rows
        return next(each for each in rows if (each.theorem, each.applied_to) == key)

    if entry["value"] in ("inf", "not applicable"):
        return "refused, as in the reference" if row().applies is False else "DIFFERS"
    if not row().radius:
        return "DIFFERS"
    if "rounded" in entry["parameters"]:
        best = at_the_optimum(lambda x: row(**{asked[5]: x}).radius.value, chosen[asked[5]])
        return agreement(best, entry)
    name = asked[1].replace("eps(L)", "eps_L")
    return agreement(row().radius.value if name == "radius" else row().constants[name].value, entry)


def agreement(value: str, entry: dict[str, str]) -> str:
    expected = Fraction(entry["value"])
    return "30 digits" if abs(Fraction(value) - expected) <= expected / 10**29 else "DIFFERS"


def at_the_optimum(f: Callable[[Fraction], str], rounded: str) -> str:
    """The reference prints too few digits of the best parameter. A parabola gives the rest."""
    x, step = Fraction(rounded), Fraction(rounded) / 10**8
    before, here, after = (Fraction(f(each)) for each in (x - step, x, x + step))
    return f(x + step * round((before - after) / (2 * (before - 2 * here + after)), 20))


def constant_needed(p: Fraction) -> str:
    """The K with which (22) meets Chernoff's radius, for Bernoulli(p) at x/n = 1/2."""
    rows = constants(f"Bernoulli({p})", digits=40).rows
    norm = next(each.constants["N"] for each in rows if each.theorem == "6")
    mean = derive.solve(f"kl(q, {p}) >= 1/2", "1/100 < q < 0.9", for_="q", digits=40).value
    needed = f"({mean} - p - sqrt(p*(1 - p)))**2*sqrt(8)/{norm}"
    return derive.evaluate(needed, let=[f"p = {p}"], digits=35).value


def by_formula(said: str, law: str) -> str:
    """The reference's values for comparison, which are no theorem's, by `eval` and `solve`."""
    if re.match("radius, exact quantile.*Bernoulli", said):
        rare = partial(derive.check, let=SAMPLE)
        heads = bisect(
            range(1000), False, key=lambda k: bool(rare(f"{TAIL.format(k + 1)} <= exp(-x)"))
        )
        return str(Fraction(heads, 1000) - Fraction(1, 10))
    text = next(text for key, text in BESIDE.items() if re.match(key, said))
    if re.search("[<>]", text):
        return derive.solve(text, "0 < r < 0.9", for_="r", let=SAMPLE, digits=30).value
    return derive.evaluate(text, *[f"X ~ {law}"] * bool(law), let=SAMPLE, digits=30).value


def main(shared: Path) -> None:
    reference = tomllib.loads((shared / "reference" / "bernstein-values.toml").read_text())
    print_table(("Reference values", "Count"), Counter(map(outcome, reference["value"])).items())

    peer = whole_process(sys.executable, "-c", MPMATH)
    sample = ("--set", "n=1000", "--set", "x=log(20)")
    costs = ((law, whole_process(*DERIVE, "bernstein", law, *sample)) for law in LAWS)
    print_table(
        ("Law", "derive bernstein", "Ratio to one norm by mpmath"),
        ((law, cost, f"{cost.seconds / peer.seconds:.1f}") for law, cost in costs),
    )

    rows, draw = [], random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        for n in (250_000, 1_000_000):
            with (path := Path(folder, "losses.csv")).open("w") as file:
                file.write("id,loss\n")
                file.writelines(f"{i},{draw.random()}\n" for i in range(n))
            cost = whole_process(*DERIVE, "certify", path, "--range", 0, 1, "--column", "loss")
            peer = whole_process(sys.executable, "-c", CSV, path)
            rows.append((f"{n:,}", cost, f"{cost.seconds / peer.seconds:.1f}"))
    print_table(("Rows", "derive certify", "Ratio to a float sum with csv"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
