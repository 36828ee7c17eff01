#!/usr/bin/env python3
"""Times cubins of quickstart.cu against the first, which is the peer's. It needs CuPy and a GPU.

Each side takes turns on the same random data, and every result that was timed is checked in fp64.
"""

import argparse
import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cupy

SIZES = (2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 24, 27, 32, 35, 48, 64)
TYPES = {"fp32": ("float", cupy.float32), "fp64": ("double", cupy.float64)}
OPERAND_BYTES = 256 << 20
THREADS = 256
TURNS = 5


@dataclass
class Side:
    ms: float
    error: float


def elapsed_ms(call: Any, *arguments: Any) -> float:
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    call(*arguments)
    end.record()
    end.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, end))


def measure(
    kernels: list[Any], dtype: Any, n: int, sizes_are_arguments: bool
) -> tuple[int, list[Side], float]:
    """The batch, each kernel's figures, and the time of a copy that moves as many bytes."""
    batch = OPERAND_BYTES // (n * n * cupy.dtype(dtype).itemsize)
    random = cupy.random.default_rng(n)
    a, b = (random.random((batch, n, n), dtype) * 2 - 1 for _ in range(2))
    outputs = [cupy.full_like(a, cupy.nan) for _ in kernels]
    spare = cupy.empty_like(a)
    sizes = (cupy.int32(n),) * 3 if sizes_are_arguments else ()
    times: list[list[float]] = [[] for _ in kernels]
    copies = []
    for _ in range(1 + TURNS):
        copies.append(1.5 * elapsed_ms(spare.data.copy_from_device_async, a.data, a.nbytes))
        for kernel, c, turns in zip(kernels, outputs, times, strict=True):
            turns.append(elapsed_ms(kernel, (batch,), (THREADS,), (a, b, c, *sizes)))

    sample = cupy.linspace(0, batch - 1, 256).astype(cupy.int64)
    exact = b[sample].astype(cupy.float64) @ a[sample].astype(cupy.float64)  # CuPy sees the transposes
    errors = [float(cupy.linalg.norm(c[sample] - exact) / cupy.linalg.norm(exact)) for c in outputs]
    if not all(error <= 4 * cupy.finfo(dtype).eps for error in errors):
        sys.exit(f"wrong results at n = {n}: relative errors {errors}")
    sides = [Side(statistics.median(turns[1:]), error) for turns, error in zip(times, errors, strict=True)]
    return batch, sides, statistics.median(copies[1:])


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
                shape = {"type": label, "layout": "nn", "m": n, "n": n, "k": n, "batch": batch}
                mine = {"backend": "inlay", "ms": ours[0].ms, "error": ours[0].error}
                theirs = {"peer": "GLASS", "peer_ms": peer.ms, "peer_error": peer.error}
                rest = {"percent_of_copy": 100 * copy_ms / ours[0].ms, "fault": None, "note": None}
                rows.append({"suite": "quickstart", "op": op, **shape, **mine, **theirs, **rest})
    if arguments.json:
        device = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
        arguments.json.write_text(json.dumps({"device": device, "rows": rows}, indent=1))


if __name__ == "__main__":
    main()
