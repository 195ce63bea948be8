from . import models as models
from .experiments.simulation import simulate as simulate
from .requirement import requirements as requirements
