"""Signs: by the ranges of the parts, or of the factors of the normal form."""

from collections.abc import Iterator

from derive.checking.goal import Goal, Prover, Reduction
from derive.checking.result import Step
from derive.checking.setting import Setting, over_reals
from derive.language.formula import Relation, equal, formula


@over_reals
def by_ranges(goal: Goal, here: Setting, prover: Prover) -> Iterator[Reduction]:
    if goal.relation in here.hypotheses:
        yield Reduction("assumption", "This is assumed")
    elif here.plainly(goal.relation):
        yield Reduction("signs", "By the signs and ranges of its parts")


@over_reals
def by_normal_form(goal: Goal, here: Setting, prover: Prover) -> Iterator[Reduction]:
    forms = here.forms(goal.gap)
    gap = forms.of(goal.gap)
    if gap.value == 0:
        if goal.relation.sign in ("==", "<=", ">="):
            yield Reduction("identity", "The two sides have the same normal form")
        return
    if goal.relation.sign == "==":
        return
    sign = goal.relation.sign if not goal.is_inequality else ">" if goal.is_strict else ">="
    for form in forms.factored(gap), forms.written(gap):
        if here.plainly(signed := Relation(form, sign, formula(0))):
            same = Step("By algebra", equal(goal.gap, form))
            parts = Step("By the signs and ranges of its parts", signed)
            yield Reduction("signs", "Take the difference of the sides", because=(same, parts))
            return
