"""A thin elastic plate, bent in cosine modes, so that the load is mirrored beyond the grid."""

from stratcal.backends.primitives import Record, barrier, team
from stratcal.models.basin.kernel.common import ZERO


def bend_plate(member: Record, cells: Record) -> None:
    """Turns the load in `plate[0]` into the deflection under it."""
    lane, lanes = team()
    first, second = cells.plate[0], cells.plate[1]
    multiply(member.cosines_y[0], first, second)
    multiply(second, member.cosines_x[1], first)
    for j in range(first.shape[0]):
        for i in range(lane, first.shape[1], lanes):
            first[j, i] *= member.compliance[j, i]
    multiply(member.cosines_y[1], first, second)
    multiply(second, member.cosines_x[0], first)


def multiply(left: Record, right: Record, product: Record) -> None:
    lane, lanes = team()
    barrier()
    for j in range(product.shape[0]):
        for i in range(lane, product.shape[1], lanes):
            product[j, i] = ZERO
        for k in range(right.shape[0]):
            factor = left[j, k]
            for i in range(lane, product.shape[1], lanes):
                product[j, i] += factor * right[k, i]
    barrier()
