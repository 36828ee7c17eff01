"""What the scripts in this folder share."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "include"
SUFFIXES = {".h", ".hpp", ".cpp", ".cuh", ".cu"}
NVCC_FLAGS = ["-std=c++17", "-Werror=all-warnings", f"-I{INCLUDE}"]


def sources(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in SUFFIXES)


def is_host_header(name):
    """Whether include/inlay/<name> is for the host compiler, with no CUDA."""
    return name.startswith("host") or name.endswith(".h")


def is_device_header(name):
    """Whether include/inlay/<name> has to compile under NVRTC, where no other header exists."""
    return not is_host_header(name) and name.split("/")[0] not in {"launch.cuh", "sim"}


def attempt(*command, **options):
    """Runs a command with its two output streams merged, and messages in English."""
    return subprocess.run(
        [str(word) for word in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env={**os.environ, "LC_ALL": "C", **options.pop("env", {})},
        **options,
    )


def run(*command, **options):
    """The output of a command that has to succeed."""
    result = attempt(*command, **options)
    if result.returncode != 0:
        raise AssertionError(f"{shlex.join(result.args)} exited with {result.returncode}:\n{result.stdout}")
    return result.stdout


def skip(reason):
    print(f"Skipped: {reason}")
    sys.exit(77)


def finish(faults):
    sys.exit("\n".join(faults) if faults else 0)
