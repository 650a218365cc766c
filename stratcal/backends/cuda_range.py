"""`range` for the GPU, as a plain C loop.

Numba's counts its turns beforehand. The compiler then cannot see that an index is never negative,
or that a lane has only one turn, and spends more on indices than on arithmetic.
"""

from typing import Any

from numba.cuda import cgutils, extending, models, types
from numba.cuda.core.imputils import RefType, iternext_impl

WORD = types.int64
LOOP = type("Loop", (types.SimpleIteratorType,), {})("loop", WORD)


@extending.register_model(type(LOOP))
class _Model(models.StructModel):
    def __init__(self, manager: Any, loop: Any) -> None:
        fields = [("next", types.EphemeralPointer(WORD)), ("stop", WORD), ("step", WORD)]
        super().__init__(manager, loop, fields)


def with_plain_range(copy: Any) -> Any:
    """Changes a kernel's copy of a function. Numba refuses anything else under the name `range`."""
    names = tuple("_plain_range" if name == "range" else name for name in copy.__code__.co_names)
    copy.__code__ = copy.__code__.replace(co_names=names)
    copy.__globals__["_plain_range"] = plain_range
    return copy


def plain_range(*_: int) -> None:
    """Stands for `range` in compiled code."""


@extending.type_callable(plain_range)
def _typing(_context: Any) -> Any:
    return lambda _first, _stop=None, _step=None: LOOP


@extending.lower_builtin(plain_range, types.VarArg(types.Integer))
def _start(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    given = [
        context.cast(builder, *pair, WORD) for pair in zip(values, signature.args, strict=True)
    ]
    zero, one = (context.get_constant(WORD, number) for number in (0, 1))
    start, stop, step = (zero, *given, one) if len(given) == 1 else (*given, one)[:3]
    loop = context.make_helper(builder, LOOP)
    loop.next, loop.stop, loop.step = cgutils.alloca_once_value(builder, start), stop, step
    return loop._getvalue()


@extending.lower_builtin("getiter", type(LOOP))
def _itself(_context: Any, _builder: Any, _signature: Any, values: Any) -> Any:
    return values[0]


@extending.lower_builtin("iternext", type(LOOP))
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, _signature: Any, values: Any, result: Any) -> None:
    loop = context.make_helper(builder, LOOP, values[0])
    index, rises = builder.load(loop.next), builder.icmp_signed(">", loop.step, loop.step.type(0))
    below, above = (builder.icmp_signed(sign, index, loop.stop) for sign in "<>")
    result.set_valid(builder.select(rises, below, above))
    result.yield_(index)
    builder.store(builder.add(index, loop.step, flags=["nsw"]), loop.next)
