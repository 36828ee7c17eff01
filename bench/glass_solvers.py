#!/usr/bin/env python3
"""Builds glass_solvers.cu against GLASS and against Inlay, and times the two. It needs nvcc, CuPy and a GPU.

Each side runs at its best block size, and every result that was timed is checked in fp64.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cupy
from common import TYPES, Call, Side, copy, median_ms, row, write_rows
from solver_cases import Case, Operands, print_ratios

HERE = Path(__file__).resolve().parent
COMPAT = HERE.parent / "include" / "inlay" / "compat"
SIZES = (3, 4, 6, 8, 9, 12, 16, 24, 27, 32, 35, 48, 64)
SCOPES = {
    "potrf": ("block", "warp"),
    "trsm": ("block", "warp"),
    "getrf": ("block",),
    "posv": ("block", "warp"),
}
WITH_BARE_FORM = ("potrf", "posv")
BLOCK_SIZES = (32, 64, 128, 256)
TURNS = 3


def build(case: Case, headers: Path, architecture: str, cubin: Path) -> Path:
    command = ["nvcc", "-std=c++17", f"-arch={architecture}", "-cubin", f"-I{headers}", "-o", str(cubin)]
    command += [f"-DELEMENT={TYPES[case.label][0]}", f"-DORDER={case.n}", f"-DROUTINE={case.routine}"]
    command += ["-DWITH_BARE"] if case.routine in WITH_BARE_FORM and headers != COMPAT else []
    subprocess.run([*command, str(HERE / "glass_solvers.cu")], check=True)
    return cubin


def fastest_launch(
    module: Any, scopes: list[str], operands: Operands, outputs: list[Any]
) -> tuple[str, Call]:
    """Tries every block size on the first quarter of the batch."""
    case = operands.case
    each = (case.n + case.columns) * case.n * outputs[0].itemsize + (
        4 * case.n if case.routine == "getrf" else 0
    )
    capacity = cupy.cuda.Device().attributes["MaxSharedMemoryPerBlockOptin"]

    def launch(kernel: Any, threads: int, problems: int, batch: int) -> None:
        blocks = (batch + problems - 1) // problems
        kernel((blocks,), (threads,), (*outputs, cupy.int32(batch)), shared_mem=problems * each)

    launches = {}
    for scope in scopes:
        kernel = module.get_function(f"solve_{scope}")
        kernel.max_dynamic_shared_size_bytes = capacity - kernel.shared_size_bytes
        for threads in BLOCK_SIZES:
            problems = threads // 32 if scope == "warp" else 1
            if (
                problems * each <= capacity - kernel.shared_size_bytes
                and threads <= kernel.max_threads_per_block
            ):
                launches[f"{scope} {threads}"] = partial(launch, kernel, threads, problems)
    restore = partial(operands.restore, outputs)
    times = median_ms([(restore, partial(call, operands.batch // 4)) for call in launches.values()], 1)
    name = list(launches)[times.index(min(times))]
    return name, partial(launches[name], operands.batch)


def measure(operands: Operands, scope: str, cubins: list[Path]) -> dict[str, Any]:
    """`cubins` are Inlay's and GLASS's."""
    case = operands.case
    modules = [cupy.RawModule(path=str(cubin)) for cubin in cubins]
    outputs = [operands.outputs() for _ in cubins]
    scopes = [[scope], [scope, "bare"] if scope == "block" and case.routine in WITH_BARE_FORM else [scope]]
    best = [fastest_launch(modules[i], scopes[i], operands, outputs[i]) for i in range(2)]
    plain_copy = partial(copy, outputs[0][0], operands.inputs[0])
    contenders: list[tuple[Call, Call]] = [(plain_copy, plain_copy)]
    contenders += [(partial(operands.restore, outputs[i]), best[i][1]) for i in range(2)]
    copy_ms, *times = median_ms(contenders, TURNS, warm_up=0)

    ours, peer = (Side(times[i], operands.residual(outputs[i])) for i in range(2))
    moved = 1.5 if case.routine == "trsm" else 1 + case.columns / case.n
    result = row(
        "glass", f"{scope}_{case.routine}", case.label, case.n, operands.batch, ours, peer, moved * copy_ms
    )
    result |= {"layout": "col", "k": case.columns, "note": f"Inlay: {best[0][0]}; GLASS: {best[1][0]}"}
    if not all(side.error <= operands.tolerance for side in (ours, peer)):
        result["fault"] = f"the residuals of Inlay and GLASS are {ours.error:.1e} and {peer.error:.1e}"
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glass", type=Path, help="the folder that holds GLASS's glass.cuh")
    parser.add_argument("--op", nargs="+", choices=list(SCOPES), default=list(SCOPES))
    parser.add_argument("--type", nargs="+", choices=list(TYPES), default=list(TYPES))
    parser.add_argument("--size", nargs="+", type=int, choices=range(1, 65), default=list(SIZES), metavar="N")
    parser.add_argument("--json", type=Path, help="writes the rows, as `inlay bench` does")
    arguments = parser.parse_args()
    if not (arguments.glass / "glass.cuh").is_file():
        parser.error(f"{arguments.glass} holds no glass.cuh")
    sizes = sorted(set(arguments.size))
    cases = [Case(op, label, n) for n in sizes for op in arguments.op for label in arguments.type]
    architecture = f"sm_{cupy.cuda.Device().compute_capability}"

    rows = []
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            builds = {
                (case, side): pool.submit(
                    build, case, headers, architecture, Path(folder, f"{side}_{index}.cubin")
                )
                for side, headers in enumerate((COMPAT, arguments.glass))
                for index, case in enumerate(reversed(cases))  # the longest first
            }
        for case in cases:
            try:
                cubins = [builds[case, side].result() for side in range(2)]
                operands = Operands(case)
                rows += [measure(operands, scope, cubins) for scope in SCOPES[case.routine]]
            except (subprocess.CalledProcessError, RuntimeError) as error:
                failures.append(f"{case}: {error}")
    print_ratios(rows, "GLASS")
    if arguments.json and rows:
        write_rows(arguments.json, rows)
    failures += [f"{r['op']} {r['type']} at n = {r['n']} is wrong: {r['fault']}" for r in rows if r["fault"]]
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
