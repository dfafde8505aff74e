from . import geometry as geometry
from . import msim as msim
from . import systems as systems
