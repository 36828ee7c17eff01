#!/usr/bin/env python3
"""Times cuSolverDx on the problems of a run of `inlay bench --suite solvers`. It needs CuPy and a GPU."""

import argparse
import json
import math
from functools import partial
from pathlib import Path
from typing import Any

import cupy
from common import Call, conclude, median_ms
from solver_cases import Case, Operands, print_ratios

TURNS = 3


def measure(ours: dict[str, Any], launches: list[dict[str, Any]], folder: Path) -> dict[str, Any]:
    """Inlay's row, with the fastest form of cuSolverDx as its peer."""
    operands = Operands(
        Case(ours["op"], ours["type"], ours["n"]), math.lcm(*(x["problems"] for x in launches))
    )
    outputs = operands.outputs()
    arguments = (*outputs, cupy.zeros(operands.batch, cupy.int32))
    restore = partial(operands.restore, outputs)
    calls: list[Call] = []
    for launch in launches:
        kernel = cupy.RawModule(path=str(folder / launch["cubin"])).get_function("solve")
        kernel.max_dynamic_shared_size_bytes = launch["shared"]
        grid = (operands.batch // launch["problems"],)
        calls.append(partial(kernel, grid, (launch["threads"],), arguments, shared_mem=launch["shared"]))
    times = median_ms([(restore, call) for call in calls], TURNS)
    best = times.index(min(times))
    restore()
    calls[best]()
    error = operands.residual(outputs)
    fault = None if error <= operands.tolerance else f"cuSolverDx's residual is {error:.1e}"
    peer = {
        "peer": "cuSolverDx",
        "peer_ms": times[best] * ours["batch"] / operands.batch,
        "peer_error": error,
    }
    return ours | peer | {"note": launches[best]["note"], "fault": ours["fault"] or fault}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cubins", type=Path, help="the folder that cusolverdx_build.py filled")
    parser.add_argument("solvers", type=Path, help="the rows of `inlay bench --suite solvers` on this GPU")
    parser.add_argument("--json", type=Path, help="writes the rows, as `inlay bench` does")
    given = parser.parse_args()
    if not given.solvers.is_file():
        parser.error(f"{given.solvers} is not a file")
    rows = []
    for ours in json.loads(given.solvers.read_text())["rows"]:
        launches = given.cubins / f"{ours['op']}_{ours['type']}_{ours['n']}.json"
        if ours["layout"] == "col" and launches.is_file():
            rows.append(measure(ours, json.loads(launches.read_text()), given.cubins))
    if not rows:
        parser.error(f"{given.cubins} holds no kernel for a column-major row of {given.solvers}")
    print_ratios(rows, "cuSolverDx")
    conclude(rows, given.json)


if __name__ == "__main__":
    main()
