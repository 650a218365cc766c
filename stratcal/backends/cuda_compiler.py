"""Has numba compile a kernel to a card's machine code. It needs no card for that."""

import re
from typing import Any
from unittest import mock

from cuda.core import Program, ProgramOptions
from numba import cuda
from numba.cuda import extending, models, types
from numba.cuda.np.numpy_support import from_dtype
from numba.cuda.typing.templates import AttributeTemplate

from stratcal.backends.cuda_block import block_function
from stratcal.backends.cuda_plan import WARP, WORD, Plan
from stratcal.backends.cuda_range import with_plain_range

BYTES = types.CPointer(types.uint8)
ARGUMENTS = BYTES, BYTES, types.CPointer(types.float64), BYTES, types.CPointer(types.int64)


class Split(types.Type):
    """Two records that a kernel uses as one."""

    def __init__(self, *parts: Any) -> None:
        self.parts = parts
        super().__init__(f"Split{parts}")

    def holder(self, field: str) -> int:
        return int(field not in self.parts[0].fields)


@extending.register_model(Split)
class _Model(models.StructModel):
    def __init__(self, manager: Any, split: Split) -> None:
        super().__init__(manager, split, list(zip(("near", "far"), split.parts, strict=True)))


@extending.infer_getattr
class _Fields(AttributeTemplate):
    key = Split

    def generic_resolve(self, split: Split, field: str) -> Any:
        return split.parts[split.holder(field)].typeof(field)


@extending.lower_getattr_generic(Split)
def _field(context: Any, builder: Any, split: Split, value: Any, field: str) -> Any:
    part, record = split.parts[at := split.holder(field)], builder.extract_value(value, at)
    return context.get_getattr(part, field)(context, builder, part, record, field)


@extending.lower_setattr_generic(Split)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, field: str) -> Any:
    split, kind = signature.args
    part, record = split.parts[at := split.holder(field)], builder.extract_value(values[0], at)
    return context.get_setattr(field, types.void(part, kind))(builder, (record, values[1]))


def _record_finder(plan: Plan) -> Any:
    shared, member, _, result = plan.kernel.records
    common, own, near, far, out = map(from_dtype, (shared, member, plan.near, plan.far, result))
    split = Split(near, far)
    records = types.Tuple((common, own, split, out))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def record(kind: Any, start: Any, count: Any, size: int) -> Any:
            start = builder.bitcast(start, context.get_value_type(BYTES))
            found = builder.gep(start, [builder.mul(count, count.type(size))], inbounds=True)
            return builder.bitcast(found, context.get_value_type(kind))

        shared, members, block, works, results, number, far_start = values
        block = context.make_array(signature.args[2])(context, builder, block).data
        work = context.make_helper(builder, split)
        work.near = record(near, block, number.type(WARP), WORD)
        work.far = record(far, works, far_start, WORD)
        found = (
            record(common, shared, number, 0),
            record(own, members, number, member.itemsize),
            work._getvalue(),
            record(out, results, number, result.itemsize),
        )
        for read_only in builder.function.args[1:3]:  # the first is numba's own
            read_only.add_attribute("noalias")
        return context.make_tuple(builder, records, found)

    @extending.intrinsic
    def records_at(
        _: Any, a: Any, b: Any, c: Any, d: Any, e: Any, _number: Any, _start: Any
    ) -> Any:
        return records(a, b, c, d, e, types.int64, types.int64), lower

    return records_at


def _jit(function: Any) -> Any:
    return cuda.jit(with_plain_range(function), device=True, fastmath=True, forceinline=True)


def to_ptx(plan: Plan, name: str) -> str:
    card = mock.Mock(compute_capability=plan.card.capability)
    # Numba would open a card to ask, and CuPy is to be the only one that does.
    with mock.patch("numba.cuda.dispatcher.get_current_device", return_value=card):
        ptx, _ = cuda.compile_ptx(
            block_function(plan, _jit, _record_finder(plan)),
            (*ARGUMENTS, types.int64),
            fastmath=True,
            cc=plan.card.capability,
            launch_bounds=(plan.lanes, plan.blocks),
        )
    [mangled] = re.findall(r"\.entry (\w+)", ptx)
    return str(ptx.replace(mangled, name))


def to_cubin(plan: Plan, name: str) -> bytes:
    """Unlike PTX, this also loads under a driver that is older than the compiler."""
    options = ProgramOptions(arch="sm_{}{}".format(*plan.card.capability))
    return bytes(Program(to_ptx(plan, name), "ptx", options).compile("cubin").code)
