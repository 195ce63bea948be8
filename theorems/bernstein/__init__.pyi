from .catalogue import theorem as theorem
from .certificate import certify as certify
from .comparison import constants as constants
