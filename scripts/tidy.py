"""Runs clang-tidy on the project's own files in a build folder's compile_commands.json.

It cannot parse CUDA 13, so it reads device code as the simulator's build compiles it.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = [ROOT / name for name in ("src", "tests", "examples", "bench")]


def own_files(build: Path) -> list[Path]:
    entries = json.loads((build / "compile_commands.json").read_text())
    files = {Path(entry["file"]) for entry in entries}
    return sorted(file for file in files if any(file.resolve().is_relative_to(path) for path in FOLDERS))


def passes(build: Path, file: Path) -> bool:
    start = time.monotonic()
    result = subprocess.run(
        ["clang-tidy", "--quiet", f"-p={build}", "--extra-arg=-Wno-unknown-warning-option", file],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    log = f"\n{result.stdout}" if result.returncode else ""
    print(f"{time.monotonic() - start:5.1f} s  {file.resolve().relative_to(ROOT)}{log}", flush=True)
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument(
        "paths", nargs="*", type=Path, default=FOLDERS, help="files or folders; by default all"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    files = [
        file
        for file in own_files(arguments.build)
        if any(file.resolve().is_relative_to(path.resolve()) for path in arguments.paths)
    ]
    if not files:
        sys.exit(f"{arguments.build} compiles none of those files.")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(pool.map(lambda file: passes(arguments.build, file), files)).count(False)
    if failures:
        sys.exit(f"clang-tidy refused {failures} of {len(files)} files.")


if __name__ == "__main__":
    main()
