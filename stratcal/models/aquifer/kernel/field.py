"""From a member's weights to the resistance of each cell."""

from stratcal.backends.primitives import Record, double, real, rolled, team, total

WIDEST = real(24)  # ln k may lie this far from its usual level; float32 products then stay finite
SQUARINGS, TAYLOR_TERMS = 6, 9
SHRINK = 0.5**SQUARINGS


def expand_field(shared: Record, member: Record, work: Record) -> bool:
    """Leaves 1 / k in `work.field`, unless the field is too extreme."""
    lane, lanes = team()
    for term in range(rolled(member.weights.size)):
        weight = member.weights[term]
        for i in range(lane, work.field.size, lanes):
            work.field[i] += weight * shared.patterns[term, i]
    extreme = False
    for i in range(lane, work.field.size, lanes):
        extreme |= abs(work.field[i]) > WIDEST
    if total(1.0 if extreme else 0.0) > 0:
        return False
    for i in range(lane, work.field.size, lanes):
        work.field[i] = exponential(-work.field[i])
    return True


def exponential(x: float) -> float:
    """The library's would not be vectorised."""
    small, value = double(x) * SHRINK, 1.0
    for order in range(TAYLOR_TERMS, 0, -1):
        value = 1.0 + value * (small * (1.0 / order))
    for _ in range(SQUARINGS):
        value *= value
    return value
