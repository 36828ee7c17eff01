#!/usr/bin/env python3
"""Times the cubins that block_gemm_build.py left, and checks their results. It needs CuPy and a GPU of sm_90.

Where a library was built for several block sizes, its fastest counts.
"""

import argparse
import statistics
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import cupy
import numpy
from block_gemm_build import LIBRARIES, SHAPES, TYPES
from common import Side, conclude, median_ms

KERNELS = ("in_registers", "in_shared")
INPUTS = {"fp16": numpy.float16, "tf32": numpy.float32, "fp32": numpy.float32, "fp64": numpy.float64}
MULTIPLICATIONS = 1 << 25  # in each block
BLOCKS_EACH = 48  # for each multiprocessor
DISTINCT_OUTPUTS = 64


@dataclass
class Problem:
    """A is row-major, and B and C are column-major. Every type holds the inputs exactly."""

    label: str
    m: int
    n: int
    k: int

    def __post_init__(self) -> None:
        random = numpy.random.default_rng(self.m)
        a, b = (random.uniform(-1, 1, (rows, self.k)).astype(numpy.float16) for rows in (self.m, self.n))
        self.repeats = MULTIPLICATIONS // (self.m * self.n * self.k)
        self.blocks = BLOCKS_EACH * cupy.cuda.Device().attributes["MultiProcessorCount"]
        self.expected = self.repeats * b.astype(float) @ a.astype(float).T
        self.inputs = [cupy.asarray(x.astype(INPUTS[self.label])) for x in (a, b)]
        self.sum_type = numpy.float64 if self.label == "fp64" else numpy.float32


class Contender:
    def __init__(self, cubin: Path, name: str, problem: Problem) -> None:
        self.problem = problem
        self.library = cubin.name.split("-")[0]
        module = cupy.RawModule(path=str(cubin))
        facts = cupy.ndarray(3, cupy.uint32, module.get_global("launch_facts")).get()
        self.threads, self.shared = int(facts[0]), int(facts[1 + KERNELS.index(name)])
        self.kernel = module.get_function(name)
        self.output = cupy.full((DISTINCT_OUTPUTS, problem.n, problem.m), numpy.nan, problem.sum_type)
        self.fits = self.shared <= cupy.cuda.Device().attributes["MaxSharedMemoryPerBlockOptin"]
        if self.fits:
            self.kernel.max_dynamic_shared_size_bytes = self.shared

    def __call__(self) -> None:
        operands = (*self.problem.inputs, self.output, cupy.int32(self.problem.repeats))
        self.kernel((self.problem.blocks,), (self.threads,), operands, shared_mem=self.shared)

    def error(self) -> float:
        difference = numpy.linalg.norm(self.output.get() - self.problem.expected, axis=(1, 2))
        return float(numpy.max(difference) / numpy.linalg.norm(self.problem.expected))


def measure(folder: Path, name: str, label: str, shape: str) -> dict[str, Any] | None:
    """None if a library has no cubin for it, or it does not fit in shared memory."""
    problem = Problem(label, *map(int, shape.split("x")))
    built = (Contender(cubin, name, problem) for cubin in sorted(folder.glob(f"*-{label}-{shape}-*.cubin")))
    contenders = [contender for contender in built if contender.fits]
    if {contender.library for contender in contenders} != set(LIBRARIES):
        return None
    times = dict(zip(contenders, median_ms([(lambda: None, call) for call in contenders], 3), strict=True))
    best = [
        min((x for x in contenders if x.library == library), key=lambda x: times[x]) for library in LIBRARIES
    ]
    ours, peer = (Side(times[x], x.error()) for x in best)
    bound = problem.repeats * problem.k * numpy.finfo(problem.sum_type).eps / 8
    is_right = ours.error <= bound and peer.error <= bound
    return {
        **{"suite": "block_gemm", "op": name, "type": label, "layout": "tn"},
        **{"m": problem.m, "n": problem.n, "k": problem.k, "batch": problem.blocks * problem.repeats},
        **{"backend": "inlay", "ms": ours.ms, "error": ours.error, "percent_of_copy": None},
        **{"peer": "cuBLASDx", "peer_ms": peer.ms, "peer_error": peer.error},
        "fault": None if is_right else f"the errors are {ours.error:.1e} and {peer.error:.1e}",
        "note": "; ".join(f"{x.library} {x.threads} threads {times[x]:.2f} ms" for x in contenders),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the cubins")
    parser.add_argument("--json", type=Path, help="writes the rows, as `inlay bench` does")
    arguments = parser.parse_args()
    rows = [row for case in product(KERNELS, TYPES, SHAPES) if (row := measure(arguments.folder, *case))]
    if not rows:
        parser.error(f"{arguments.folder} holds no pair of cubins: run block_gemm_build.py")
    ratios = [row["peer_ms"] / row["ms"] for row in rows]
    for row, ratio in zip(rows, ratios, strict=True):
        rate = 2e-9 * row["m"] * row["n"] * row["k"] * row["batch"] / row["ms"]
        shape = "{m}x{n}x{k}".format(**row)
        print(f"{row['op']:13}{row['type']:5}{shape:11}{rate:6.1f} TFLOP/s {ratio:5.2f}x", row["fault"] or "")
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}")
    conclude(rows, arguments.json)


if __name__ == "__main__":
    main()
