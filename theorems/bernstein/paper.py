"""What the slides register with the engine. `derive --help` imports this: keep it light."""

from derive.derivation.paper import Paper

paper = Paper(
    name="bernstein",
    title="L. Wu, Sharp Bernstein inequality and applications to Machine Learning (2023)",
    audit=tuple,
)
