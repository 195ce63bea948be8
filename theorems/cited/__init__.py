"""Results taken on trust, each with its hypotheses.

A source names the authors of a result, or its field if it is folklore. None was checked against a
printed text, so none gives a page.
"""

OURS = "the constants are ours, and not machine-checked"
