"""Which GPUs this process can use."""

bound = 0  # the one that this rank took


def count() -> int:
    """Zero where CuPy, the driver or a card is missing."""
    try:
        import cupy
    except ImportError:
        return 0
    try:
        return int(cupy.cuda.runtime.getDeviceCount())
    except cupy.cuda.runtime.CUDARuntimeError:
        return 0


def bind(index: int) -> None:
    from stratcal.backends.cuda import select

    global bound
    select(index)
    bound = index
