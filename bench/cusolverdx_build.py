#!/usr/bin/env python3
"""Builds cusolverdx.cu in several forms for each problem, for cusolverdx.py to time.

It needs nvmath-python, NVIDIA's libmathdx 0.5 and cuda.core, and no GPU.
"""

import argparse
import json
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy
from cuda.core import Linker, LinkerOptions, ObjectCode, Program, ProgramOptions
from nvmath.bindings import mathdx

SOURCE = Path(__file__).with_name("cusolverdx.cu")
SIZES = (3, 4, 6, 8, 9, 12, 16, 24, 27, 32, 35, 48, 64)
LARGEST_BY_THREAD = 12
TYPES = {"fp32": ("float", 4, "F32"), "fp64": ("double", 8, "F64")}
ROUTINES = {
    "potrf": ("POTRF", ("a", "info")),
    "posv": ("POSV", ("a", "b", "info")),
    "trsm": ("TRSM", ("a", "b")),
    "getrf": ("GETRF_PARTIAL_PIVOT", ("a", "pivots", "info")),
}
Trait = mathdx.CusolverdxTraitType
Operators = dict[str, Any]  # a number, or a list of them


def describe(operators: Operators) -> int:
    handle = mathdx.cusolverdx_create_descriptor()
    for name, value in operators.items():
        operator = mathdx.CusolverdxOperatorType[name]
        if isinstance(value, list):
            mathdx.cusolverdx_set_operator_int64s(handle, operator, len(value), value)
        else:
            mathdx.cusolverdx_set_operator_int64(handle, operator, value)
    return int(handle)


def read(getter: str, *arguments: int) -> bytes:
    buffer = bytearray(getattr(mathdx, f"{getter}_size")(*arguments))
    getattr(mathdx, getter)(*arguments, len(buffer), buffer)
    return bytes(buffer)


def forms(routine: str, label: str, n: int, columns: int) -> list[Operators]:
    """The suggested block and a larger one, with tight and odd leading dimensions; and single threads."""
    problem: Operators = {
        "FUNCTION": mathdx.CusolverdxFunction[ROUTINES[routine][0]],
        "SIZE": [n, n, max(columns, 1)],
        "PRECISION": mathdx.CommondxPrecision[TYPES[label][2]],
        "TYPE": mathdx.CusolverdxType.REAL,
        "API": mathdx.CusolverdxApi.SMEM,
        "SM": 900,
    }
    if routine != "getrf":
        problem["FILL_MODE"] = mathdx.CusolverdxFillMode.LOWER
    if routine == "trsm":
        problem |= {"SIDE": mathdx.CusolverdxSide.LEFT, "DIAG": mathdx.CusolverdxDiag.NON_UNIT}
    block = problem | {"EXECUTION": mathdx.CommondxExecution.BLOCK}
    problems = mathdx.cusolverdx_get_trait_int64(describe(block), Trait.SUGGESTED_BATCHES_PER_BLOCK)
    sides = numpy.zeros(3, numpy.int64)
    handle = describe(block | {"BATCHES_PER_BLOCK": problems})
    mathdx.cusolverdx_get_trait_int64s(handle, Trait.SUGGESTED_BLOCK_DIM, 3, sides.ctypes.data)
    threads = int(sides.prod())
    blocks = [(problems, threads)]
    blocks += [(4 * problems, 4 * threads)] if threads <= 64 and n <= 35 else [(problems, 2 * threads)]
    found = [
        block | {"BATCHES_PER_BLOCK": count, "BLOCK_DIM": [size, 1, 1], "LEADING_DIMENSION": [leading] * 3}
        for (count, size), leading in product(blocks, sorted({n, n | 1}))
    ]
    if n <= LARGEST_BY_THREAD:
        found.append(problem | {"EXECUTION": mathdx.CommondxExecution.THREAD})
    return found


def link(handle: int, macros: dict[str, object]) -> bytes:
    code = mathdx.commondx_create_code()
    mathdx.commondx_set_code_option_int64(code, mathdx.CommondxOption.TARGET_SM, 900)
    mathdx.cusolverdx_finalize_code(code, handle)
    macros = macros | {"SYMBOL": read("cusolverdx_get_trait_str", handle, Trait.SYMBOL_NAME)[:-1].decode()}
    options = ProgramOptions(
        arch="sm_90",
        link_time_optimization=True,
        relocatable_device_code=True,
        device_as_default_execution_space=True,
        define_macro=[(name, str(value)) for name, value in macros.items()],
    )
    parts = (
        Program(SOURCE.read_text(), "c++", options).compile("ltoir"),
        ObjectCode.from_ltoir(read("commondx_get_code_ltoir", code)),
        ObjectCode.from_fatbin(read("cusolverdx_get_universal_fatbin", handle)),
    )
    settings = LinkerOptions(arch="sm_90", link_time_optimization=True)
    return bytes(Linker(*parts, options=settings).link("cubin").code)


def build(folder: Path, routine: str, label: str, n: int) -> None:
    """Writes the problem's cubins, and then a file that says how to launch them."""
    columns = {"trsm": n, "posv": 1}.get(routine, 0)
    element, size, _ = TYPES[label]
    arguments = ROUTINES[routine][1]
    launches = []
    for index, form in enumerate(forms(routine, label, n, columns)):
        by_thread = "BLOCK_DIM" not in form
        threads = (128 if n <= 6 else 32) if by_thread else form["BLOCK_DIM"][0]
        problems = form.get("BATCHES_PER_BLOCK", threads)
        # A run is a thread's whole matrix, or a column of a block's. Odd pitches avoid bank conflicts.
        a_run, b_run = (n * n, n * max(columns, 1)) if by_thread else (n, n)
        a_pitch, b_pitch = (a_run | 1, b_run | 1) if by_thread else form["LEADING_DIMENSION"][:2]
        b_offset = -(-problems * n * n // a_run * a_pitch // 4) * 4
        macros = {
            **{"ELEMENT": element, "ORDER": n, "COLUMNS": columns},
            **{"A_RUN": a_run, "A_PITCH": a_pitch, "B_RUN": b_run, "B_PITCH": b_pitch},
            **{"THREADS": threads, "PROBLEMS": problems, "BY_THREAD": int(by_thread), "B_OFFSET": b_offset},
            **{"WRITES_A": int(routine != "trsm"), "HAS_PIVOTS": int("pivots" in arguments)},
            "ARGUMENTS": ",".join(arguments),
            "PARAMETERS": ",".join("T*" if name in ("a", "b") else "int*" for name in arguments),
        }
        cubin = f"{routine}_{label}_{n}_{index}.cubin"
        (folder / cubin).write_bytes(link(describe(form), macros))
        shared = (b_offset + problems * n * columns // b_run * b_pitch) * size
        shared += 4 * problems * n if "pivots" in arguments else 0
        note = f"{'thread' if by_thread else 'block'}, {problems} in {threads} threads, pitch {a_pitch}"
        launches.append(
            {"cubin": cubin, "threads": threads, "problems": problems, "shared": shared, "note": note}
        )
    (folder / f"{routine}_{label}_{n}.json").write_text(json.dumps(launches))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets the cubins")
    parser.add_argument("--op", nargs="+", choices=list(ROUTINES), default=list(ROUTINES))
    parser.add_argument("--type", nargs="+", choices=list(TYPES), default=list(TYPES))
    parser.add_argument("--size", nargs="+", type=int, choices=range(1, 65), default=list(SIZES), metavar="N")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    cases = product(given.op, given.type, given.size)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(partial(build, given.folder), *zip(*cases, strict=True)))


if __name__ == "__main__":
    main()
