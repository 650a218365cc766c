"""How near the kernels come to this core's arithmetic peak in single precision.

python benchmarks/peak.py

Operations are counted by running a kernel's optimised LLVM with a counter in every block. A sum,
product, quotient or root is one, and a fused multiply-add two. Comparisons, `min`, `max` and
selections count for nothing, though they take the same units' time.
"""

import ctypes
import re
import tempfile
import time
import timeit
from pathlib import Path
from unittest import mock

import llvmlite.binding as llvm
import numba
import numpy as np

from stratcal.backends import cpu
from stratcal.campaign.study import load_study
from stratcal.problem.germs import draw

CONFIGS = Path(__file__).parents[1] / "configs"
KERNELS = {"The showcase basin": ("showcase", 8), "The shipped aquifer": ("aquifer", 64)}
CHAINS, TURNS = 12, 10_000_000  # enough independent sums to hide the latency of each
ARITHMETIC = re.compile(
    r"= (?:f(?:add|sub|mul|div) |.*call (?=.*@llvm\.(?:sqrt|(?P<fused>fma|fmuladd))\.))"
    r"[^<%@]*(?:<(?P<lanes>\d+) x )?"
)
REDUCTION = re.compile(r"call .*@llvm\.vector\.reduce\.f(?:add|mul)\.v(\d+)")
END_OF_BLOCK = re.compile(r"  (br|ret|switch|unreachable)\b")


def machine_code(source):
    features = llvm.get_host_cpu_features().flatten()
    target = llvm.Target.from_default_triple()
    machine = target.create_target_machine(llvm.get_host_cpu_name(), features, opt=3, jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(source), machine)
    engine.finalize_object()
    return engine


def least_seconds(call):
    return min(timeit.repeat(call, timer=time.process_time, number=1, repeat=7))


def peak():
    """Operations a second, in a loop of nothing but multiply-adds on the widest vectors."""
    has = llvm.get_host_cpu_features()
    lanes = 16 if has.get("avx512f") else 8 if has.get("avx") else 4
    kind, chains = f"<{lanes} x float>", range(CHAINS)
    fused = f"{kind} @llvm.fmuladd.v{lanes}f32"
    lines = [
        f"declare {fused}({kind}, {kind}, {kind})",
        "define void @spin(ptr %data) {\nstart:",
        *(f"%first{n} = load volatile {kind}, ptr %data, align 4" for n in range(CHAINS + 1)),
        "br label %loop\nloop:",
        "%turn = phi i64 [0, %start], [%next, %loop]",
        *(f"%old{n} = phi {kind} [%first{n}, %start], [%new{n}, %loop]" for n in chains),
        *(
            f"%new{n} = call {fused}({kind} %first{CHAINS}, {kind} %first{CHAINS}, {kind} %old{n})"
            for n in chains
        ),
        f"%next = add i64 %turn, 1\n%goes_on = icmp ult i64 %next, {TURNS}",
        "br i1 %goes_on, label %loop, label %end\nend:",
        *(f"store volatile {kind} %new{n}, ptr %data, align 4" for n in chains),
        "ret void\n}",
    ]
    engine, data = machine_code("\n".join(lines)), np.zeros(lanes, np.float32)
    spin = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address("spin"))
    return 2 * lanes * CHAINS * TURNS / least_seconds(lambda: spin(data.ctypes.data))


def with_counter(source):
    """The same module, in which each block adds its operations to `@operations`."""
    lines, count = [], 0
    for number, line in enumerate(source.splitlines()):
        if found := ARITHMETIC.search(line):
            count += int(found["lanes"] or 1) * (2 if found["fused"] else 1)
        elif found := REDUCTION.search(line):
            count += int(found[1])
        elif END_OF_BLOCK.match(line) and count:
            lines += [
                f"  %before.{number} = load i64, ptr @operations",
                f"  %after.{number} = add i64 %before.{number}, {count}",
                f"  store i64 %after.{number}, ptr @operations",
            ]
            count = 0
        lines.append(line)
    return "\n".join([*lines, "@operations = global i64 0"])


def operations(setting, members):
    [(signature, compiled)] = cpu.compiled(setting.kernel).overloads.items()
    engine = machine_code(with_counter(cpu.compiled(setting.kernel).inspect_llvm(signature)))
    address = engine.get_function_address(compiled.fndesc.mangled_name)
    entry = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 6)(address)
    numbas_own = np.zeros(2, np.intp)  # for a return value and an exception
    for member in members:
        records = [cpu.aligned(kind) for kind in setting.kernel.records]
        records[0][0], records[1][0] = setting.shared[0], member
        entry(*(one.ctypes.data for one in (numbas_own, numbas_own[1:], *records)))
    return ctypes.c_int64.from_address(engine.get_global_value_address("operations")).value


def measure():
    """For each kernel: its name, operations and seconds a member, and the peak a second."""
    # Code from numba's cache has no LLVM to read.
    with (
        tempfile.TemporaryDirectory() as empty,
        mock.patch.object(numba.config, "CACHE_DIR", empty),
    ):
        return [(name, *_one_kernel(*case), peak()) for name, case in KERNELS.items()]


def _one_kernel(config, count):
    model = load_study(CONFIGS / f"{config}.toml").problem.model
    germs = draw(count, model.parameters.bounded, np.random.default_rng(0))
    setting, members = model.setting, model.members(model.parameters.values(germs))
    seconds = least_seconds(lambda: cpu.run(setting.kernel, members, setting.shared))
    return operations(setting, members) / count, seconds / count


if __name__ == "__main__":
    for name, count, seconds, most in measure():
        print(
            f"{name}: {count / 1e6:,.1f} million operations in {1000 * seconds:.2f} ms, "
            f"{count / seconds / most:.0%} of {most / 1e9:.0f} billion a second"
        )
