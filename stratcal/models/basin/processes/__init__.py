"""The basin's processes, each with its keys, its parameters and its part of the kernel."""

from stratcal.models.basin.process import Process
from stratcal.models.basin.processes.compaction import Compaction
from stratcal.models.basin.processes.flexure import Flexure
from stratcal.models.basin.processes.floor import Floor
from stratcal.models.basin.processes.production import Production
from stratcal.models.basin.processes.rain import Rain
from stratcal.models.basin.processes.sea_level import SeaLevel
from stratcal.models.basin.processes.sources import Sources
from stratcal.models.basin.processes.transport import Transport

# In the order of their parameters, and of their turns at each point. Add to the end.
PROCESSES: list[type[Process]] = [
    Sources,
    Production,
    Transport,
    Floor,
    Rain,
    Compaction,
    Flexure,
    SeaLevel,
]
