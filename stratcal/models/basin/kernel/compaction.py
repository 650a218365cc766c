"""Athy's law, by lithology. The stack holds thicknesses as they were laid down."""

from stratcal.backends.primitives import Record, real, team
from stratcal.models.basin.kernel.common import ONE, TINY, ZERO
from stratcal.models.basin.kernel.powers import exp2


def compact(member: Record, cells: Record, layer: int, for_good: bool) -> None:
    """Leaves the pile's thickness in `depth`. A bed that erosion unloads does not swell again.

    `for_good`, it is first put under its later cover, and the stack takes the new thicknesses.
    """
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.depth[i] = member.later_burial[i] if for_good else ZERO
        cells.shrinkage[i] = ONE
    for bed in range(layer + 1, 0, -1):
        beds, deepest = cells.stack[bed], cells.deepest[bed]
        for i in range(lane, cells.rise.size, lanes):
            laid = TINY
            for k in range(beds.shape[0]):
                laid += beds[k, i]
            # The bed above has shrunk nearly as much as this one will.
            middle = max(deepest[i], cells.depth[i] + real(0.5) * laid * cells.shrinkage[i])
            thickness = ZERO
            for k in range(beds.shape[0]):
                pores = member.porosity[k] * exp2(-middle * member.halvings_per_m[k])
                left = beds[k, i] * (ONE - member.porosity[k]) / (ONE - pores)
                beds[k, i] = left if for_good else beds[k, i]
                thickness += left
            deepest[i] = middle
            cells.depth[i] += thickness
            cells.shrinkage[i] = thickness / laid if thickness > TINY else cells.shrinkage[i]
