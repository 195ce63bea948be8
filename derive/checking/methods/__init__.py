"""The proof methods in the order tried, each as `file.function` with the least depth to try it at.

A reduction by a method of depth 0 costs no depth, so it must make its goal simpler. Any other costs
one, or more if it is a late choice of its method.
"""

from derive.checking.methods.listing import (
    GAMMA_FAMILY,
    has_recursion,
    has_value,
    is_random,
    listed,
    mentions,
    with_sympy,
)

METHODS = (
    listed("signs.by_ranges", 0),
    listed("substitution.by_equation", 0),
    listed("signs.by_normal_form", 0),
    listed("constants.by_balls", 0, uses_share=True),
    listed("unknowns.as_unknowns", 0),
    listed("polynomial.by_z3", 0, rounds=5, effort=2),
    listed("signs.by_factors", 0),
    listed("cases.by_cases", 0),
    listed("cases.at_degenerate_ends", 0),
    with_sympy("closed_forms.by_closed_forms", 1, has_value, random=True),
    with_sympy("expectation.by_expectation", 1, is_random, random=True),
    with_sympy("extrema.by_extrema", 1, mentions("Sup", "Inf"), random=True),
    with_sympy("factorials.by_factorials", 1, mentions(*GAMMA_FAMILY)),
    with_sympy("comparison.by_comparison", 1, mentions("Integral", "Sum")),
    with_sympy("induction.by_induction", 1, has_recursion),
    with_sympy("sum_bounds.by_sum_bounds", 1, mentions("Sum")),
    listed("shares.by_shares", 1),
    listed("congruence.by_congruence", 1),
    listed("bisection.by_bisection", 1, boxes=200),
    listed("polynomial.by_z3", 1, rounds=8, effort=3, expand=False),
    listed("bisection.by_bisection", 2, boxes=4000),
    listed("products.by_products", 1),
    listed("signs.term_by_term", 1),
    listed("substitution.by_scaling", 1),
    listed("rearranging.by_squaring", 1),
    listed("monotone.from_point", 1),
    listed("taylor.by_taylor_forms", 1),
    listed("rearranging.by_logarithms", 1),
    listed("rearranging.by_discriminant", 1),
    listed("integers.one_by_one", 1),
    listed("integers.between_neighbours", 1),
    listed("rearranging.by_sines", 1),
    listed("monotone.by_constancy", 1),
    listed("convexity.by_concavity", 1),
    listed("rearranging.by_two_inequalities", 1),
    listed("rearranging.by_contraposition", 1),
    listed("monotone.from_limit", 1),
    listed("polynomial.by_z3", 2, rounds=30, effort=12),
    listed("polynomial.by_z3", 2, rounds=30, effort=12, expand=False),
    listed("convexity.at_critical_points", 2),
    listed("bisection.by_bisection", 3, boxes=50_000),
)
