from . import models as models
from .bound.requirement import requirements as requirements
from .experiments.simulation import simulate as simulate
