#!/usr/bin/env python3
"""Times two builds of libmathdx.so.0 from a descriptor to LTO-IR for sm_90. It needs no GPU."""

import argparse
import ctypes
import ctypes.util
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from c_api import Library, Value


def on_pointers(precision: str, size: list[Value], threads: int, library: Library) -> int:
    handle = library.describe(
        api="API_SMEM", precision=f"PRECISION_{precision}", size=size, sm=900, block_dim=[threads, 1, 1]
    )
    code = library.code_for([900])
    library.call("cublasdxFinalizeCode", code, handle)
    return code


def pipeline(library: Library) -> int:
    """The nine functions of an int8 product of 512 x 512 x 512, in tiles of 128 x 128 x 32."""
    sm: list[Value] = [900, "ARCH_MODIFIER_ARCH_SPECIFIC"]
    handle = library.describe(
        api="API_TENSORS",
        precision=["PRECISION_I8", "PRECISION_I8", "PRECISION_I32"],
        size=[128, 128, 32],
        sm=sm,
        block_dim=[128, 1, 1],
        arrangement=["ARRANGEMENT_ROW_MAJOR", "ARRANGEMENT_COL_MAJOR", "ARRANGEMENT_ROW_MAJOR"],
        alignment=[16, 16, 16],
        enable_input_streaming=1,
        with_pipeline=1,
    )
    in_global = partial(library.get, "cublasdxCreateTensorStrided", "MEMORY_SPACE_GMEM")
    a = in_global("R_8I", None, [512, 512], (512, 1))
    b = in_global("R_8I", None, [512, 512], (1, 512))
    c = in_global("R_32I", None, [128, 128], (512, 1))
    sums = library.get("cublasdxCreateTensor", handle, "TENSOR_SUGGESTED_ACCUMULATOR_C")
    device = library.get(
        "cublasdxCreateDevicePipeline",
        handle,
        "DEVICE_PIPELINE_SUGGESTED",
        4,
        "BLOCK_SIZE_STRATEGY_FIXED",
        a,
        b,
    )
    tile = library.get("cublasdxCreateTilePipeline", handle, "TILE_PIPELINE_DEFAULT", device)
    library.call("cublasdxFinalize", [a, b, c, sums], [device, tile])

    plain = partial(library.get, "cublasdxCreateDeviceFunction", handle)
    piped = partial(library.get, "cublasdxCreateDeviceFunctionWithPipelines", handle)
    functions: list[Value] = [
        *(
            piped(f"DEVICE_FUNCTION_{kind}", [], [p])
            for kind in ("CREATE", "DESTROY")
            for p in (device, tile)
        ),
        *(piped(f"DEVICE_FUNCTION_{kind}", [sums], [tile]) for kind in ("CREATE", "EXECUTE")),
        *(plain(f"DEVICE_FUNCTION_{kind}", [sums]) for kind in ("FINISH_ACCUMULATION", "DESTROY")),
        plain("DEVICE_FUNCTION_COPY", [sums, c]),
    ]
    code = library.code_for(sm)
    library.call("cublasdxFinalizeDeviceFunctions", code, functions)
    return code


CASES: dict[str, Callable[[Library], int]] = {
    "fp16 32 x 8 x 16": partial(on_pointers, "F16", [32, 8, 16], 32),
    "fp16 64 x 64 x 64": partial(on_pointers, "F16", [64, 64, 64], 128),
    "fp32 32 x 32 x 32": partial(on_pointers, "F32", [32, 32, 32], 128),
    "fp64 32 x 32 x 32": partial(on_pointers, "F64", [32, 32, 32], 128),
    "int8 pipeline": pipeline,
}


def seconds_for(case: str, path: Path, cache: str) -> float:
    os.environ |= {"INLAY_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1"}
    ctypes.CDLL(ctypes.util.find_library("nvrtc"))  # or only one of the two would load it within its time
    library = Library(path)
    start = time.perf_counter()
    if library.get("commondxGetCodeLTOIRSize", CASES[case](library)) == 0:
        raise RuntimeError(f"{path} gave no code for {case}")
    return time.perf_counter() - start


def in_new_process(case: str, path: Path, cache: str) -> float:
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(seconds_for, case, path, cache).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours", type=Path, help="Inlay's libmathdx.so.0")
    parser.add_argument("peer", type=Path, help="NVIDIA's")
    parser.add_argument("--turns", type=int, choices=range(1, 100), default=3, metavar="N")
    arguments = parser.parse_args()
    order = [arguments.ours.resolve(), arguments.peer.resolve(), arguments.ours.resolve()]
    if missing := [str(path) for path in order if not path.is_file()]:
        parser.error(f"{missing[0]} is not a file")

    print(f"{'':20}{'Inlay, s':>10}{'Peer, s':>10}{'Speedup':>10}{'From disk, ms':>15}")
    for case in CASES:
        turns = []
        for _ in range(arguments.turns):
            with tempfile.TemporaryDirectory() as cache:
                turns.append([in_new_process(case, path, cache) for path in order])
        cold, peer, cached = map(statistics.median, zip(*turns, strict=True))
        print(f"{case:20}{cold:10.2f}{peer:10.2f}{peer / cold:10.1f}{1000 * cached:15.1f}", flush=True)


if __name__ == "__main__":
    main()
