#!/usr/bin/env python3
"""Measures every figure of docs/performance.md, and draws its plots.

It needs a GPU of sm_90, nvcc, CuPy, cuda.core, PyTorch, matplotlib and the package inlay.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parent / "include"
GPU_SUITES = ("batched", "dense", "linear", "choice", "emulated", "solvers", "fusion", "calls")

Command = list[str | Path]
Step = tuple[str, list[Command] | str]  # a name, and its commands or what it lacks


def script(name: str, *arguments: str | Path) -> Command:
    return [sys.executable, "-B", HERE / f"{name}.py", *arguments]


def program(source: str, *flags: str) -> list[Command]:
    options = ["-std=c++17", "-O2", "-gencode=arch=compute_90a,code=sm_90a", f"-I{INCLUDE}", *flags]
    return [
        ["nvcc", *options, HERE / f"{source}.cu", "-lcublas", "-lcusolver", "-o", source],
        [f"./{source}"],
    ]


def own_steps(prefix: Path) -> Iterator[Step]:
    def suite(name: str, *options: str, isa: str = "") -> Step:
        capped = ["env", f"INLAY_CPU_ISA={isa}"] if isa else []
        bench: Command = [*capped, prefix / "bin" / "inlay", "bench", *options, "--json", f"{name}.json"]
        drawing = ["--svg", f"{name}.svg"] if name in ("batched", "emulated") else []
        return name, [bench, script("plot", f"{name}.json", *drawing)]

    for name in GPU_SUITES:
        yield suite(name, "--suite", name)
    for name in ("dense", "linear"):
        yield suite(f"{name}_auto", "--suite", name, "--backend", "auto")
    for isa, threads in (("avx2", 1), ("avx2", 2), ("avx512", 1), ("avx512", len(os.sched_getaffinity(0)))):
        yield suite(f"host_{isa}_{threads}", "--suite", "host", "--threads", str(threads), isa=isa)
    yield "riccati", program("riccati")
    yield "described_pipeline", program("described_pipeline")
    yield "c_api", [script("c_api_kernels", prefix / "lib/inlay/libmathdx.so.0", "--json", "c_api.json")]
    yield "python", [script("python_calls", "--json", "python.json")]


def peer_steps(
    prefix: Path, glass: Path | None, mathdx: Path | None, libmathdx: Path | None
) -> Iterator[Step]:
    for order in (27, 35, 64):
        yield (
            f"step_{order}",
            program("simulator_step", f"-DORDER={order}", *([f"-I{glass}"] if glass else [])),
        )
    if glass:
        build: Command = ["nvcc", "-std=c++17", "-arch=sm_90", "-cubin", HERE / "quickstart.cu"]
        yield (
            "quickstart",
            [
                [*build, f"-I{glass}", "-o", "glass.cubin"],
                [*build, f"-I{INCLUDE / 'inlay' / 'compat'}", "-o", "inlay.cubin"],
                script("quickstart", "glass.cubin", "inlay.cubin", "--json", "quickstart.json"),
            ],
        )
        yield "glass", [script("glass_solvers", glass, "--json", "glass.json")]
    else:
        yield from ((name, "--glass") for name in ("quickstart", "glass"))
    if mathdx:
        yield (
            "block_gemm",
            [
                script("block_gemm_build", mathdx, "cubins"),
                script("block_gemm_build", mathdx, "cubins", "--nvrtc"),
                script("block_gemm", "cubins", "--json", "block_gemm.json"),
            ],
        )
    else:
        yield "block_gemm", "--mathdx"
    ours = prefix / "lib/inlay/libmathdx.so.0"
    comparison = [
        script("cusolverdx_build", "solver_cubins"),
        script("cusolverdx", "solver_cubins", "solvers.json", "--json", "cusolverdx.json"),
    ]
    yield "cusolverdx", comparison if importlib.util.find_spec("nvmath") else "nvmath-python"
    yield "c_api_build", [script("c_api_build", ours, libmathdx)] if libmathdx else "--libmathdx"


def succeeds(name: str, commands: list[Command], folder: Path) -> bool:
    with (folder / f"{name}.txt").open("w") as output:
        try:
            for command in commands:
                subprocess.run(command, cwd=folder, stdout=output, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"{name} failed: {error}", file=sys.stderr)
            return False
    return True


def existing(word: str) -> Path:
    if not Path(word).exists():
        raise argparse.ArgumentTypeError(f"{word} does not exist")
    return Path(word).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=existing, help="a build folder or an installation")
    parser.add_argument("folder", type=Path, help="gets each step's tables, rows and plot")
    parser.add_argument("--glass", type=existing, help="GLASS's folder")
    parser.add_argument(
        "--mathdx", type=existing, help="the folder of MathDx that holds include and external"
    )
    parser.add_argument("--libmathdx", type=existing, help="NVIDIA's libmathdx.so.0")
    parser.add_argument("--only", nargs="+", metavar="STEP", default=[])
    given = parser.parse_args()
    steps = dict(
        [*own_steps(given.prefix), *peer_steps(given.prefix, given.glass, given.mathdx, given.libmathdx)]
    )
    if unknown := [name for name in given.only if name not in steps]:
        parser.error(f"there is no step {unknown[0]}; there are {', '.join(steps)}")
    given.folder.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in given.only or steps:
        commands = steps[name]
        print(f"== {name}", f"is skipped without {commands}" if isinstance(commands, str) else "", flush=True)
        if not isinstance(commands, str) and not succeeds(name, commands, given.folder):
            failed.append(name)
    if failed:
        sys.exit(f"These failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
