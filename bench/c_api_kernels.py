#!/usr/bin/env python3
"""Times kernels that link the C API's functions against the same kernels written with the headers.

It needs nvcc, cuda.core, CuPy and a GPU of sm_90.
"""

import argparse
import ctypes
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import cupy
import numpy
from c_api import HEADERS, Library, Value
from common import Side, conclude, median_ms
from cuda.core import Linker, LinkerOptions, ObjectCode, Program, ProgramOptions
from cuda.pathfinder import find_nvidia_header_directory

SOURCE = Path(__file__).with_suffix(".cu")
ORDER = 4096
STAGES = 4
SM: list[Value] = [900, "ARCH_MODIFIER_ARCH_SPECIFIC"]


@dataclass(frozen=True)
class Number:
    spelling: str
    precision: str
    value: str
    dtype: Any


FP32 = Number("float", "PRECISION_F32", "R_32F", numpy.float32)
FP64 = Number("double", "PRECISION_F64", "R_64F", numpy.float64)
TYPES = {
    "fp16": (Number("__half", "PRECISION_F16", "R_16F", numpy.float16), FP32),
    "int8": (
        Number("Byte", "PRECISION_I8", "R_8I", numpy.int8),
        Number("int", "PRECISION_I32", "R_32I", numpy.int32),
    ),
    "fp32": (FP32, FP32),
    "fp64": (FP64, FP64),
}


@dataclass(frozen=True)
class Case:
    api: str
    label: str
    tile: tuple[int, int, int]
    threads: int
    is_fixed: bool = True  # or a pipeline chooses the block

    @property
    def macros(self) -> dict[str, object]:
        inputs, sums = TYPES[self.label]
        sizes = dict(zip(("ROWS", "COLS", "DEPTH"), self.tile, strict=True))
        strategy = "fixed_blocksize" if self.is_fixed else "suggested_blocksize"
        return {
            **{self.api.upper(): 1, "INPUT": inputs.spelling, "SUM": sums.spelling, **sizes},
            **{"ORDER": ORDER, "THREADS": self.threads, "STAGES": STAGES, "STRATEGY": strategy},
        }


CASES = [
    *(Case("pointers", label, (32, 32, 32), 64) for label in ("fp16", "fp32", "fp64")),
    *(Case("pointers", label, (64, 64, 32), 128) for label in ("fp16", "fp32", "fp64")),
    Case("tensors", "fp16", (128, 128, 64), 256),
    Case("tensors", "fp32", (128, 128, 32), 256),
    Case("tensors", "fp64", (64, 64, 32), 128),
    Case("pipeline", "int8", (128, 128, 32), 128),
    Case("pipeline", "int8", (128, 128, 128), 256, is_fixed=False),
    Case("pipeline", "fp16", (128, 128, 64), 256, is_fixed=False),
    Case("pipeline", "fp64", (64, 64, 16), 128),
]


@dataclass
class Generated:
    """A case's functions, and what its kernel and launch need to know of them."""

    library: Library
    case: Case
    macros: dict[str, object] = field(default_factory=dict)
    functions: list[Value] = field(default_factory=list)
    pipeline_bytes: int = 1

    def __post_init__(self) -> None:
        case, (rows, cols, depth) = self.case, self.case.tile
        self.inputs, self.sums = TYPES[case.label]
        self.threads = case.threads
        self.shared = (rows + cols) * depth * self.inputs.dtype().itemsize
        self.handle = self.library.describe(
            api="API_SMEM" if case.api == "pointers" else "API_TENSORS",
            precision=[self.inputs.precision, self.inputs.precision, self.sums.precision],
            size=list(case.tile),
            sm=SM,
            block_dim=[case.threads, 1, 1],
            alignment=[16, 16, 16],
            with_pipeline=int(case.api == "pipeline"),
        )
        self.code = self.library.code_for(SM)
        {"pointers": self.on_pointers, "tensors": self.on_tensors, "pipeline": self.on_pipeline}[case.api]()
        if self.functions:
            self.library.call("cublasdxFinalizeDeviceFunctions", self.code, self.functions)

    def name(self, macro: str, getter: str, handle: int, trait: str) -> None:
        self.macros[macro] = self.library.read(getter, getter + "Size", handle, trait)[:-1].decode()

    def add(self, macro: str, kind: str, tensors: list[Value], *pipelines: Value) -> None:
        lists = (tensors, list(pipelines)) if pipelines else (tensors,)
        maker = "cublasdxCreateDeviceFunction" + ("WithPipelines" if pipelines else "")
        function = self.library.get(maker, self.handle, f"DEVICE_FUNCTION_{kind}", *lists)
        self.name(macro, "cublasdxGetDeviceFunctionTraitStr", function, "DEVICE_FUNCTION_TRAIT_SYMBOL")
        self.functions.append(function)

    def own(self, kind: str) -> int:
        tensor = self.library.get("cublasdxCreateTensor", self.handle, f"TENSOR_SUGGESTED_{kind}")
        self.library.call("cublasdxFinalizeTensors", [tensor])
        return tensor

    def in_global(self, number: Number, shape: list[Value], strides: tuple[int, int]) -> int:
        maker = partial(self.library.get, "cublasdxCreateTensorStrided", "MEMORY_SPACE_GMEM")
        tensor = maker(number.value, None, shape, strides)
        self.library.call("cublasdxSetTensorOptionInt64", tensor, "TENSOR_OPTION_ALIGNMENT_BYTES", 16)
        self.library.call("cublasdxFinalizeTensors", [tensor])
        return tensor

    def stored_sums(self) -> int:
        sums = self.own("ACCUMULATOR_C")
        size = self.library.get("cublasdxGetTensorTraitInt64", sums, "TENSOR_TRAIT_STORAGE_BYTES")
        self.macros["SUM_BYTES"] = size
        self.add("STORE", "COPY", [sums, self.in_global(self.sums, list(self.case.tile[:2]), (1, ORDER))])
        return sums

    def on_pointers(self) -> None:
        self.shared += self.case.tile[0] * self.case.tile[1] * self.sums.dtype().itemsize
        self.name("EXECUTE", "cublasdxGetTraitStr", self.handle, "TRAIT_SYMBOL_NAME")
        self.library.call("cublasdxFinalizeCode", self.code, self.handle)

    def on_tensors(self) -> None:
        rows, cols, depth = self.case.tile
        a, b, sums = self.own("SMEM_A"), self.own("SMEM_B"), self.stored_sums()
        self.add("CREATE", "CREATE", [sums])
        self.add("LOAD_A", "COPY", [self.in_global(self.inputs, [rows, depth], (ORDER, 1)), a])
        self.add("LOAD_B", "COPY", [self.in_global(self.inputs, [depth, cols], (1, ORDER)), b])
        self.add("WAIT", "COPY_WAIT", [])
        self.add("EXECUTE", "EXECUTE", [a, b, sums])

    def on_pipeline(self) -> None:
        get = self.library.get
        a, b = (self.in_global(self.inputs, [ORDER, ORDER], strides) for strides in ((ORDER, 1), (1, ORDER)))
        strategy = "BLOCK_SIZE_STRATEGY_" + ("FIXED" if self.case.is_fixed else "HEURISTIC")
        device = get(
            "cublasdxCreateDevicePipeline", self.handle, "DEVICE_PIPELINE_SUGGESTED", STAGES, strategy, a, b
        )
        tile = get("cublasdxCreateTilePipeline", self.handle, "TILE_PIPELINE_DEFAULT", device)
        self.library.call("cublasdxFinalizePipelines", [device, tile])
        sums = self.stored_sums()
        for macro, kind, tensors, pipeline in (
            ("MAKE", "CREATE", [], device),
            ("OPEN", "CREATE", [], tile),
            ("CREATE", "CREATE", [sums], tile),
            ("EXECUTE", "EXECUTE", [sums], tile),
            ("CLOSE", "DESTROY", [], tile),
        ):
            self.add(macro, kind, list(tensors), pipeline)
        trait = partial(get, "cublasdxGetPipelineTraitInt64")
        self.pipeline_bytes = trait(device, "PIPELINE_TRAIT_STORAGE_BYTES")
        self.shared = trait(device, "PIPELINE_TRAIT_BUFFER_SIZE")
        block = (ctypes.c_longlong * 3)()
        self.library.call("cublasdxGetPipelineTraitInt64s", device, "PIPELINE_TRAIT_BLOCK_DIM", 3, last=block)
        self.threads = block[0]
        self.macros |= {"TILE_BYTES": trait(tile, "PIPELINE_TRAIT_STORAGE_BYTES"), "LAUNCHED": self.threads}

    def link(self) -> bytes:
        macros = {"LINKED": 1, **self.case.macros, **self.macros}
        options = ProgramOptions(
            arch="sm_90a",
            link_time_optimization=True,
            relocatable_device_code=True,
            device_as_default_execution_space=True,
            include_path=find_nvidia_header_directory("cudart"),
            define_macro=[(name, str(value)) for name, value in macros.items()],
        )
        kernel = Program(SOURCE.read_text(), "c++", options).compile("ltoir")
        functions = self.library.read("commondxGetCodeLTOIR", "commondxGetCodeLTOIRSize", self.code)
        settings = LinkerOptions(arch="sm_90a", link_time_optimization=True)
        return bytes(Linker(kernel, ObjectCode.from_ltoir(functions), options=settings).link("cubin").code)


def build_on_headers(case: Case, path: Path) -> Path:
    flags = ["-std=c++17", "-gencode=arch=compute_90a,code=sm_90a", f"-I{HEADERS.parents[1]}"]
    flags += [f"-D{name}={value}" for name, value in case.macros.items()]
    subprocess.run(["nvcc", *flags, "-shared", "-Xcompiler=-fPIC", str(SOURCE), "-o", str(path)], check=True)
    return path


def measure(generated: Generated, cubin: bytes, on_headers: Path) -> dict[str, Any]:
    """The inputs are small integers, so every type gives the exact product."""
    case = generated.case
    a, b = (cupy.random.randint(-4, 5, (ORDER, ORDER)).astype(generated.inputs.dtype) for _ in "ab")
    expected = b.astype(float) @ a.astype(float).T
    outputs = [cupy.full((ORDER, ORDER), -1, generated.sums.dtype) for _ in range(2)]

    module = cupy.cuda.Module()
    module.load(cubin)
    operands = (a, b, outputs[0], cupy.empty(generated.pipeline_bytes, cupy.uint8))
    if case.api == "pipeline":
        module.get_function("prepare")((1,), (1,), operands)
    kernel = module.get_function("product")
    limit = cupy.cuda.driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
    cupy.cuda.driver.funcSetAttribute(kernel.ptr, limit, generated.shared)
    grid = (ORDER // case.tile[0], ORDER // case.tile[1])
    linked = partial(kernel, grid, (generated.threads,), operands, generated.shared)
    pointers = (ctypes.c_void_p(x.data.ptr) for x in (a, b, outputs[1]))
    peer = partial(ctypes.CDLL(str(on_headers)).launch, *pointers, generated.shared)

    times = median_ms([(linked, linked), (peer, peer)], 9)
    errors = (float(cupy.abs(x - expected).max()) for x in outputs)
    ours, theirs = map(Side, times, errors)
    return {
        **{"suite": "c_api", "op": case.api, "type": case.label, "layout": "tn"},
        **{"m": ORDER, "n": ORDER, "k": ORDER, "batch": 1},
        **{"backend": "inlay", "ms": ours.ms, "error": ours.error, "percent_of_copy": None},
        **{"peer": "Inlay", "peer_ms": theirs.ms, "peer_error": theirs.error},
        "fault": None if ours.error == theirs.error == 0 else "a result is not exact",
        "note": "{} x {} x {}".format(*case.tile) + f", {generated.threads} threads",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="Inlay's libmathdx.so.0")
    parser.add_argument("--json", type=Path, help="writes the rows, as `inlay bench` does")
    arguments = parser.parse_args()
    if not arguments.library.is_file():
        parser.error(f"{arguments.library} is not a file")
    library = Library(arguments.library.resolve())
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        peers = pool.map(build_on_headers, CASES, (Path(folder, f"{i}.so") for i in range(len(CASES))))
        generated = list(pool.map(partial(Generated, library), CASES))
        built = list(zip(generated, pool.map(Generated.link, generated), peers, strict=True))
        rows = [measure(*each) for each in built]
    for row in rows:
        rate, ratio = 2e-9 * ORDER**3 / row["ms"], row["peer_ms"] / row["ms"]
        print(
            f"{row['op']:9}{row['type']:5}{row['note']:30}{rate:7.1f} TFLOP/s {ratio:5.2f}x",
            row["fault"] or "",
        )
    conclude(rows, arguments.json)


if __name__ == "__main__":
    main()
