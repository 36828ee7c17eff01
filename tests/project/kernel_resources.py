"""Compiles a CUDA file for one architecture, and checks what `ptxas -v` says of its kernels."""

import argparse
import re
import tempfile
from pathlib import Path

from common import INCLUDE, NVCC_FLAGS, ROOT, finish, run, skip

FRAME = re.compile(r"Function properties for (\S+)\s+(\d+) bytes stack frame, (\d+) bytes spill stores")
REGISTERS = re.compile(r"Compiling entry function '([^']+)'.*?Used (\d+) registers", re.DOTALL)


def find_faults(log, max_registers=None, kernels="", allow_stack=False):
    frames = FRAME.findall(log)
    chosen = [(name, int(count)) for name, count in REGISTERS.findall(log) if re.search(kernels, name)]
    if not chosen or not frames:
        yield f"ptxas reported no kernel that matches '{kernels}'"
    yield from re.findall(r".*Potential Performance Loss.*", log)
    for name, stack, stores in frames:
        if not allow_stack and {stack, stores} != {"0"}:
            yield f"{name} has a stack frame of {stack} bytes, and spills {stores} bytes"
    for name, count in chosen:
        if max_registers and count > max_registers:
            yield f"{name} uses {count} registers, over the ceiling of {max_registers}"


def ptxas_log(nvcc, file, sm):
    flags = [*NVCC_FLAGS, f"-I{INCLUDE}/inlay/compat", f"-I{ROOT}/tests", f"-arch=sm_{sm}", "-Xptxas=-v"]
    with tempfile.TemporaryDirectory() as folder:
        return run(nvcc, *flags, "-cubin", file, "-o", Path(folder, "kernels.cubin"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("sm")
    parser.add_argument("--nvcc")
    parser.add_argument("--max-registers", type=int)
    parser.add_argument("--kernels", default="")
    parser.add_argument("--allow-stack", action="store_true")
    arguments = parser.parse_args()
    if not arguments.nvcc:
        skip("this build has no CUDA toolkit")
    if f"sm_{arguments.sm.rstrip('af')}" not in run(arguments.nvcc, "--list-gpu-code").split():
        skip(f"this nvcc does not know sm_{arguments.sm}")
    log = ptxas_log(arguments.nvcc, arguments.file, arguments.sm)
    print(log)
    finish(list(find_faults(log, arguments.max_registers, arguments.kernels, arguments.allow_stack)))
