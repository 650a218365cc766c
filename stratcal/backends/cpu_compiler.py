"""Has numba compile a kernel for the CPU, without the work that would be thrown away."""

import gc
from typing import Any

import numba
from llvmlite import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import intrinsic

from stratcal.backends.kernel import Kernel
from stratcal.errors import InputError


class SeparateRecords(Compiler):
    """Promises that arguments do not overlap, without which few loops are vectorised."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


class NoMachineCode(JITCodeLibrary):
    def _finalize_final_module(self) -> None:
        self._finalized = True


class OnlyInlined(SeparateRecords):
    """Stops at optimised LLVM. Numba would make machine code anew at each depth of calls."""

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.flags.no_compile = True
        self.state.library = NoMachineCode(context.codegen(), function.__qualname__)
        key = object().__dir__  # never called; numba files a function under a distinct builtin
        result = super().compile_extra(function)._replace(entry_point=key)
        context.insert_user_function(key, result.fndesc, [result.library])
        return result


@intrinsic
def _through_empty_assembly(_typing: Any, _value: Any) -> Any:
    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        word = values[0].type
        return builder.asm(ir.FunctionType(word, [word]), "", "=r,0", values, side_effect=False)

    return numba.intp(numba.intp), lower


def _rolled(count: int) -> Any:
    return _through_empty_assembly(count)


def compile_entry(kernel: Kernel) -> Any:
    def jit(function: Any) -> Any:
        is_entry = function.__code__ is kernel.entry.__code__
        return numba.njit(
            function,
            nogil=True,
            pipeline_class=SeparateRecords if is_entry else OnlyInlined,
            error_model="numpy",
            fastmath={"reassoc", "contract", "nsz", "nnan", "ninf"},
            forceinline=not is_entry,
            no_cpython_wrapper=not is_entry,
            no_cfunc_wrapper=True,
        )

    entry = kernel.build(jit, primitives={"rolled": _rolled})
    try:
        entry.enable_caching()
    except RuntimeError as error:
        raise InputError(
            "compiled code can be kept neither in stratcal's folder nor in your home's cache; "
            "set NUMBA_CACHE_DIR to a folder that you can write to"
        ) from error
    collects = gc.isenabled()
    gc.disable()  # searching the compiler's many objects for garbage takes a sixth of its time
    try:
        entry.compile(tuple(map(numba.from_dtype, kernel.records)))
    finally:
        if collects:
            gc.enable()
    return entry
