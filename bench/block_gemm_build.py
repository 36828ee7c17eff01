#!/usr/bin/env python3
"""Builds block_gemm.cu against Inlay and against cuBLASDx, and prints how long each took. It needs no GPU."""

import argparse
import ctypes
import os
import resource
import shutil
import statistics
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE / "block_gemm.cu"
LIBRARIES = ("inlay", "cublasdx")
TYPES = {
    "fp16": ("__half", "float"),
    "tf32": ("cublasdx::tfloat32_t", "float"),
    "fp32": ("float", "float"),
    "fp64": ("double", "double"),
}
SHAPES = ("16x16x16", "32x32x32", "64x64x64", "128x64x32", "128x128x64")


@dataclass(frozen=True)
class Build:
    library: str
    label: str
    shape: str
    threads: int  # 0 leaves it to the library

    @property
    def stem(self) -> str:
        return f"{self.library}-{self.label}-{self.shape}-{self.threads}"

    def flags(self, mathdx: Path) -> list[str]:
        ours = [HERE.parent / "include" / "inlay" / "compat"]
        theirs = [mathdx / "include", mathdx / "external" / "cutlass" / "include"]
        values = (*TYPES[self.label], *self.shape.split("x"))
        macros = dict(zip(("INPUT", "SUM", "ROWS", "COLS", "DEPTH"), values, strict=True))
        macros |= {"THREADS": str(self.threads)} if self.threads else {}
        flags = ["-std=c++17", "-arch=sm_90a", *(f"-D{name}={value}" for name, value in macros.items())]
        return flags + [f"-I{folder}" for folder in (ours if self.library == "inlay" else theirs)]


def by_nvcc(build: Build, mathdx: Path, folder: Path) -> float:
    """Leaves a cubin in the folder. The time is the processor's, for an object file with its host code."""
    work = folder / build.stem
    work.mkdir(exist_ok=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    outputs = ["-c", "-o", str(work / "object.o"), "--keep", "--keep-dir", str(work)]
    subprocess.run(
        ["nvcc", "-w", "--expt-relaxed-constexpr", *build.flags(mathdx), *outputs, str(SOURCE)], check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    next(work.glob("*.cubin")).replace(folder / f"{build.stem}.cubin")
    shutil.rmtree(work)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def by_nvrtc(build: Build, mathdx: Path, toolkit: Path) -> float:
    """The processor's time, as far as a cubin."""
    nvrtc = ctypes.CDLL(str((toolkit / "lib64" / "libnvrtc.so").resolve()))
    headers = [f"-I{toolkit / 'include'}", f"-I{toolkit / 'include' / 'cccl'}"]
    options = [flag.encode() for flag in (*build.flags(mathdx), *headers, "-default-device")]
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), SOURCE.read_bytes(), b"block_gemm.cu", 0, None, None)
    start = time.process_time()
    if nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options)) != 0:
        size = ctypes.c_size_t()
        nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
        log = ctypes.create_string_buffer(size.value)
        nvrtc.nvrtcGetProgramLog(program, log)
        raise RuntimeError(f"NVRTC cannot compile {build.stem}:\n{log.value.decode()}")
    seconds = time.process_time() - start
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mathdx", type=Path, help="the folder of MathDx that holds include and external")
    parser.add_argument("folder", type=Path, help="gets the cubins, for block_gemm.py")
    parser.add_argument("--type", nargs="+", choices=list(TYPES), default=list(TYPES))
    parser.add_argument("--shape", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--threads", nargs="+", type=int, default=[0], help="0 is each library's own choice")
    parser.add_argument("--library", nargs="+", choices=LIBRARIES, default=list(LIBRARIES))
    parser.add_argument("--nvrtc", action="store_true", help="times NVRTC instead, and keeps nothing")
    arguments = parser.parse_args()
    if not (arguments.mathdx / "include" / "cublasdx.hpp").is_file():
        parser.error(f"{arguments.mathdx} holds no include/cublasdx.hpp")
    if not (nvcc := shutil.which("nvcc")):
        parser.error("nvcc is not on the PATH")
    arguments.folder.mkdir(parents=True, exist_ok=True)

    compiler, place = (
        (by_nvrtc, Path(nvcc).resolve().parents[1]) if arguments.nvrtc else (by_nvcc, arguments.folder)
    )
    cases = list(product(arguments.type, arguments.shape, arguments.threads))
    ratios = []
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [
            [
                pool.submit(compiler, Build(library, *case), arguments.mathdx, place)
                for library in arguments.library
            ]
            for case in cases
        ]
        print(f"{'Seconds':20}", *(f"{library:>9}" for library in arguments.library))
        for case, pair in zip(cases, jobs, strict=True):
            seconds = dict(zip(arguments.library, (job.result() for job in pair), strict=True))
            print(
                f"{' '.join(map(str, case)):20}", *(f"{value:9.2f}" for value in seconds.values()), flush=True
            )
            ratios += [seconds["cublasdx"] / seconds["inlay"]] if len(seconds) == 2 else []
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"cuBLASDx / Inlay: geometric mean {mean:.1f}, least {min(ratios):.1f}")


if __name__ == "__main__":
    main()
