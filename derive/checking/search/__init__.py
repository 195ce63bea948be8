"""The search for a point at which a claim fails. It proposes; `checking.witness` confirms."""

from derive.checking.search.points import PointSearch, sampler

__all__ = ["PointSearch", "sampler"]
