"""A file compiles under nvcc and NVRTC with the compat folder alone on the include path."""

import argparse
import os
from pathlib import Path

from common import INCLUDE, finish, run, skip
from headers import nvrtc_verdict

COMPAT = INCLUDE / "inlay" / "compat"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--nvcc")
    parser.add_argument("--nvrtc", help="the library")
    arguments = parser.parse_args()
    if not arguments.nvcc:
        skip("this build has no CUDA toolkit")
    flags = ["-std=c++17", "-Werror=all-warnings", "-arch=sm_75", f"-I{COMPAT}"]
    run(arguments.nvcc, *flags, "-ptx", arguments.file, "-o", os.devnull)
    failed, log = nvrtc_verdict(arguments.nvrtc, arguments.file.read_text(), [f"-I{COMPAT}"])
    finish([f"NVRTC does not take {arguments.file}:\n{log}"] if failed else [])
