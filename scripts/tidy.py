"""Runs clang-tidy on the project's own files in a build folder's compile_commands.json.

clang-tidy cannot parse CUDA 13, so it reads device code as the simulator's build compiles it. It spends most
of its time in system headers, so files that share a folder and flags are read as one translation unit.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = [ROOT / name for name in ("src", "tests", "examples", "bench")]
IRRELEVANT = re.compile(r"-x|c\+\+|-O.")

Flags = tuple[str, ...]


def group_files(build: Path, paths: list[Path]) -> list[tuple[Flags, list[Path]]]:
    """The files under `paths`, by folder and flags. The largest groups come first."""
    groups: dict[tuple[Path, Flags], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        if any(file.is_relative_to(path.resolve()) for path in paths):
            words = shlex.split(entry["command"])
            flags = tuple(word for word in words[1 : words.index("-o")] if not IRRELEVANT.fullmatch(word))
            if file not in groups[file.parent, flags]:
                groups[file.parent, flags].append(file)
    return sorted(((flags, files) for (_, flags), files in groups.items()), key=lambda group: -len(group[1]))


def clang_tidy(flags: Flags, files: list[Path], *options: str) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files)
        unit.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", *options, unit.name]
        command += ["--", *flags, "-Wno-error", "-Wno-unknown-warning-option", "-ferror-limit=0"]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def split_clashes(flags: Flags, files: list[Path]) -> list[list[Path]]:
    """Parts that each parse as one unit: two files may well define the same private name."""
    if len(files) == 1:
        return [files]
    log = clang_tidy(flags, files, "--checks=-*,modernize-deprecated-headers").stdout
    errors = re.findall(r"^(.+?):\d+:\d+: error: .*\[clang-diagnostic-error\]$", log, re.MULTILINE)
    if not errors:
        return [files]
    clashing = [file for file in files[1:] if str(file) in errors] or files[len(files) // 2 :]
    others = [file for file in files if file not in clashing]
    return split_clashes(flags, others) + split_clashes(flags, clashing)


def passes(flags: Flags, files: list[Path]) -> bool:
    start = time.monotonic()
    results = [clang_tidy(flags, part) for part in split_clashes(flags, files)]
    complaints = [result.stdout for result in results if result.returncode != 0]
    folder = os.path.relpath(files[0].parent, ROOT)
    summary = f"{time.monotonic() - start:4.0f} s  {folder}: {len(files)} files in {len(results)} units"
    print("\n".join([summary, *complaints]), flush=True)
    return not complaints


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("paths", nargs="*", type=Path, default=FOLDERS, help="by default every source folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    groups = group_files(arguments.build, arguments.paths)
    if not groups:
        sys.exit(f"{arguments.build} compiles none of those files.")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda group: passes(*group), groups))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
