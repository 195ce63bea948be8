"""Certified evaluation beside mpmath: speed, and growth with dimension and digits."""

import sys
import time
from collections.abc import Callable, Iterator
from statistics import median

from measure import DERIVE, print_table, whole_process
from mpmath import mp, mpf

from derive.numerics.evaluate import evaluate
from derive.syntax.context import Context

CONTEXT = Context.of(
    assume=["W ~ Normal(0, 1)", "Y ~ Cauchy(0, 1)"],
    let=[
        "logistic(u) = log(1 + exp(-u))",
        "tukey(u, k) = Piecewise((k**2/6*(1 - (1 - (u/k)**2)**3), abs(u) < k), (k**2/6, True))",
    ],
)
LOGISTIC = "E[logistic(W + 1 - ({t})**2/2) - logistic(W + 1)]"
TUKEY = "E[tukey({sigma_x}*{t}*W + Y, {kappa}) - tukey(Y, {kappa})]"
TUKEY_SCRIPT = """
from mpmath import mp, mpf, quad, npdf, inf, pi
mp.dps = 30
k, s = mpf("4.685"), mpf("0.5")
bump = lambda m: quad(lambda u: (1 - (u/k)**2)**3/(pi*(1 + (u - m)**2)), [-k, k])
print(k**2/6*(bump(0) - quad(lambda w: bump(s*w)*npdf(w), [-inf, 0, inf])))
"""


def value(text: str, digits: int) -> str:
    return evaluate(CONTEXT.formula(text), CONTEXT.domain.law_of, digits, seconds=100).value


def seconds(task: Callable[..., object], *args: object) -> float:
    start = time.process_time()
    task(*args)
    return time.process_time() - start


def logistic_by_quad(t: str) -> mpf:
    shift = 1 - mpf(t) ** 2 / 2

    def integrand(w: mpf) -> mpf:
        return (mp.log(1 + mp.exp(-w - shift)) - mp.log(1 + mp.exp(-w - 1))) * mp.npdf(w)

    return mp.quad(integrand, [-mp.inf, 0, mp.inf])


def speed() -> Iterator[tuple[object, ...]]:
    """Each run has parameters of its own, so that no result is remembered."""

    def row(name: str, ours: float, theirs: float, goal: int) -> tuple[object, ...]:
        return name, f"{ours:.4f}", f"{theirs:.3f}", f"{theirs / ours:.0f}", goal

    def evaluation(text: str) -> float:
        return seconds(evaluate, CONTEXT.formula(text), CONTEXT.domain.law_of, 30)

    ts = [f"0.{k}" for k in range(50, 61)]
    with mp.workdps(30):
        theirs = median(seconds(logistic_by_quad, t) for t in ts)
    yield row("logistic α", median(evaluation(LOGISTIC.format(t=t)) for t in ts), theirs, 10)
    script = whole_process(sys.executable, "-c", TUKEY_SCRIPT).seconds
    start_up = whole_process(sys.executable, "-c", "import mpmath").seconds
    ours = median(evaluation(TUKEY.format(sigma_x=1, t=t, kappa=f"4{t[1:]}")) for t in ts)
    yield row("Tukey α", ours, script - start_up, 100)
    settings = ("--set", "kappa=4.685", "--set", "sigma_x=1", "--set", "t=0.5")
    command = whole_process(*DERIVE, "bound", "tukey", "--digits", 30, *settings, repeats=3)
    yield row("`derive bound tukey`, whole process", command.seconds, script, 8)


def masses() -> Iterator[tuple[object, ...]]:
    for d in (2, 3, 10, 100, 1000, 10**4, 10**5, 10**6, 10**7, 10**8, 10**9):
        caps = [f"cap_mass({d}, {t})" for t in ("0.01", "1.2", "1.4", "1.4142", "1.5", "1.99")]
        balls = [
            f"ball_mass({d}, {far}*sqrt({d}), 1, {r}*sqrt({d}))"
            for far in (0, 0.1, 1, 30)
            for r in (0.01, 1, 1.4142, 2, 30)
        ]
        slowest = (max(seconds(value, f"-log({m})", 30) for m in each) for each in (caps, balls))
        yield f"{d:,}", *(f"{cost:.4f}" for cost in slowest)


def growth() -> Iterator[tuple[object, ...]]:
    for text in (
        "cap_mass(2*10**8, 1.2)",
        "cap_mass(10**9, 1.4142)",
        "ball_mass(10**9, 30000, 1, 43589)",
        LOGISTIC.format(t="1/2"),
        "Sum(log(k)/k**2, (k, 1, oo))",
        "Integral(log(x)*log(1 - x), (x, 0, 1))",
    ):
        yield f"`{text}`", *(f"{seconds(value, text, n):.3f}" for n in (30, 300, 1000))


if __name__ == "__main__":
    value("Integral(exp(-x**2), (x, 0, oo))", 30)  # the imports are not what is measured
    print_table(("30 digits", "derive, s", "mpmath, s", "ratio", "goal"), speed())
    print_table(("d", "slowest cap_mass, s", "slowest ball_mass, s"), masses())
    print_table(("seconds at", "30 digits", "300 digits", "1,000 digits"), growth())
