#!/usr/bin/env python3
"""Times cubins of quickstart.cu against the first, which is the peer's. It needs CuPy and a GPU.

Each side takes turns on the same random data, and every result that was timed is checked in fp64.
"""

import argparse
import sys
from functools import partial
from pathlib import Path
from typing import Any

import cupy
from common import TYPES, Call, Side, batch_of, copy, median_ms, row, write_rows

SIZES = (2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 24, 27, 32, 35, 48, 64)
THREADS = 256
TURNS = 5


def measure(
    kernels: list[Any], dtype: Any, n: int, sizes_are_arguments: bool
) -> tuple[int, list[Side], float]:
    """The batch, each kernel's figures, and the time of a copy that moves as many bytes."""
    batch = batch_of(dtype, n)
    random = cupy.random.default_rng(n)
    a, b = (random.random((batch, n, n), dtype) * 2 - 1 for _ in range(2))
    outputs = [cupy.full_like(a, cupy.nan) for _ in kernels]
    spare = cupy.empty_like(a)
    sizes = (cupy.int32(n),) * 3 if sizes_are_arguments else ()
    calls: list[Call] = [partial(copy, spare, a)]
    calls += [
        partial(kernel, (batch,), (THREADS,), (a, b, c, *sizes))
        for kernel, c in zip(kernels, outputs, strict=True)
    ]
    copy_ms, *times = median_ms([(calls[0], call) for call in calls], TURNS)

    sample = cupy.linspace(0, batch - 1, 256).astype(cupy.int64)
    exact = b[sample].astype(cupy.float64) @ a[sample].astype(cupy.float64)  # CuPy sees the transposes
    errors = [float(cupy.linalg.norm(c[sample] - exact) / cupy.linalg.norm(exact)) for c in outputs]
    if not all(error <= 4 * cupy.finfo(dtype).eps for error in errors):
        sys.exit(f"wrong results at n = {n}: relative errors {errors}")
    return batch, [Side(ms, error) for ms, error in zip(times, errors, strict=True)], 1.5 * copy_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="the cubin built against GLASS")
    parser.add_argument("ours", type=Path, nargs="+", help="cubins built against Inlay")
    parser.add_argument("--json", type=Path, help="writes the first one's rows, as `inlay bench` does")
    arguments = parser.parse_args()
    modules = [cupy.RawModule(path=str(path)) for path in [arguments.peer, *arguments.ours]]
    rows = []
    for op in ("runtime", "fixed"):
        for label, (c_type, dtype) in TYPES.items():
            for n in SIZES:
                name = f"runtime_{c_type}" if op == "runtime" else f"fixed_{c_type}_{n}"
                kernels = [module.get_function(name) for module in modules]
                batch, (peer, *ours), copy_ms = measure(kernels, dtype, n, op == "runtime")
                print(f"{op:8}{label} {n:3}", *(f"{peer.ms / side.ms:5.2f}x" for side in ours), flush=True)
                rows.append(row("quickstart", op, label, n, batch, ours[0], peer, copy_ms))
    if arguments.json:
        write_rows(arguments.json, rows)


if __name__ == "__main__":
    main()
