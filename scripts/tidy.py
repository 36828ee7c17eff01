"""Runs clang-tidy on the project's own files in a build folder's compile_commands.json.

clang-tidy cannot parse CUDA 13, so it reads device code as the simulator's build compiles it. It spends most
of its time in system headers, so files with the same macros and language are read as one translation unit.
A unit that has passed is not read again until one of its inputs changes.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLANG_TIDY = Path(shutil.which("clang-tidy") or "clang-tidy").resolve()
CLANG = CLANG_TIDY.with_name("clang")
CONFIG = ROOT / ".clang-tidy"
FOLDERS = [ROOT / name for name in ("src", "tests", "examples", "bench")]
# The flags that matter to a parser, and among them those that two files of one unit need not share.
FLAG = re.compile(r"-(?:isystem|include) .+|-[DUIW].+|-std=.+|-fopenmp")
MERGEABLE = re.compile(r"-(?:I|isystem|W).+|-D(?:FMT_|GTEST_|INLAY_CUDA_LIBRARY_DIR|\w+_EXPORTS).*")
# performance-unnecessary-value-param searches the whole unit again for each of its findings, and it has over
# a hundred in CLI11's headers. So the files that include them make a small unit of their own.
CLI11 = re.compile(r'#include (?:<CLI/|"cli/flags.hpp")')

Flags = tuple[str, ...]


def flags_of(command: str) -> list[str]:
    words = iter(shlex.split(command))
    joined = (f"{word} {next(words)}" if word in ("-isystem", "-include") else word for word in words)
    return [flag for flag in joined if FLAG.fullmatch(flag)]


def sources_of(file: Path, build: Path) -> list[Path]:
    """The file itself, or what it includes if it is a C++ unit that cmake/unity.cmake wrote."""
    if file.is_relative_to(build.resolve()) and file.match("unity/*.cpp"):
        return [Path(name).resolve() for name in re.findall(r'#include "(.+)"', file.read_text())]
    return [file]


def kind_of(file: Path) -> str:
    """Only files of one kind share a unit."""
    return "CLI11" if CLI11.search(file.read_text()) else file.relative_to(ROOT).parts[0]


def group_files(build: Path, paths: list[Path]) -> list[tuple[Flags, list[Path]]]:
    """The files under `paths` that can share their flags. The largest groups come first."""
    groups: dict[Hashable, tuple[dict[str, None], set[Path]]] = defaultdict(lambda: ({}, set()))
    for entry in json.loads((build / "compile_commands.json").read_text()):
        flags = flags_of(entry["command"])
        shared = frozenset(flag for flag in flags if not MERGEABLE.fullmatch(flag))
        for file in sources_of(Path(entry["file"]).resolve(), build):
            if any(file.is_relative_to(path.resolve()) for path in paths):
                merged, files = groups[shared, kind_of(file)]
                merged.update(dict.fromkeys(flags))
                files.add(file)
    return [
        (
            tuple(word for flag in merged for word in re.split(r"(?<=^-isystem|^-include) ", flag)),
            sorted(files),
        )
        for merged, files in sorted(groups.values(), key=lambda group: -len(group[1]))
    ]


def unit_text(files: list[Path]) -> str:
    """Includes files[i - 1] on what counts as line i. An example's main() and other names go in a namespace
    of their own, so its headers are included first."""
    lines = []
    for i, file in enumerate(files, 1):
        include = [f"#line {i}", f'#include "{file}"  // NOLINT(bugprone-suspicious-include)']
        text = file.read_text()
        if kind_of(file) == "examples" and "int main(" in text:
            headers = re.findall(r"^#(?:include|if|elif|else|endif).*", text, re.MULTILINE)
            lines += [line.replace('"', f'"{file.parent}/', 1) for line in headers]
            include = [f"namespace example_{i} {{", *include, "}"]
        lines += include
    return "\n".join(lines) + "\n"


def run_on_unit(command: list[str], flags: Flags, files: list[Path]) -> subprocess.CompletedProcess[str]:
    """Runs `command`, where {} stands for a file that includes `files`."""
    with tempfile.NamedTemporaryFile("w", suffix=".unit.cpp") as unit:
        unit.write(unit_text(files))
        unit.flush()
        words = [unit.name if word == "{}" else word for word in command]
        words += [*flags, "-Wno-error", "-Wno-unknown-warning-option", "-ferror-limit=0"]
        return subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def split_clashes(flags: Flags, files: list[Path]) -> list[list[Path]]:
    """Parts that each parse as one unit: two files may well define the same private name or macro."""
    if len(files) == 1:
        return [files]
    # Unlike clang-tidy, the compiler beside it says through which line of the unit it reached an error.
    command = [str(CLANG), "-fsyntax-only", "-fdiagnostics-show-note-include-stack"]
    result = run_on_unit([*command, "-Werror=macro-redefined", "{}"], flags, files)
    if result.returncode == 0:
        return [files]
    file, blamed = files[0], set()
    for line in result.stdout.splitlines():
        if found := re.match(r"In file included from .*\.unit\.cpp:(\d+):", line):
            file = files[min(int(found[1]), len(files)) - 1]
        elif re.search(r": (?:error: |note: in instantiation of )", line):
            blamed.add(file)
    clashing = [file for file in files[1:] if file in blamed] or files[len(files) // 2 :]
    others = [file for file in files if file not in clashing]
    return split_clashes(flags, others) + split_clashes(flags, clashing)


def fingerprint(flags: Flags, files: list[Path]) -> str:
    """A digest of all that the verdict on a unit depends on."""
    rule = run_on_unit([str(CLANG), "-M", "{}"], flags, files).stdout
    included = [Path(word) for word in shlex.split(rule.replace("\\\n", " "))]
    digest = hashlib.sha256(repr((flags, files)).encode())
    for path in [Path(__file__), CLANG_TIDY, CONFIG, *filter(Path.is_file, included)]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def passes(flags: Flags, files: list[Path], passed: Path) -> bool:
    """`passed` is a folder with an empty file for the fingerprint of each unit that has passed."""
    start = time.monotonic()
    mark = passed / fingerprint(flags, files)
    if mark.exists():
        return True
    result = run_on_unit([str(CLANG_TIDY), "--quiet", f"--config-file={CONFIG}", "{}", "--"], flags, files)
    if result.returncode == 0:
        mark.touch()
    print(f"{time.monotonic() - start:4.0f} s  {len(files)} files from {os.path.relpath(files[0], ROOT)} on")
    print(result.stdout if result.returncode != 0 else "", end="", flush=True)
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("paths", nargs="*", type=Path, default=FOLDERS, help="by default every source folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    groups = group_files(arguments.build, arguments.paths)
    if not groups:
        sys.exit(f"{arguments.build} compiles none of those files.")
    passed = arguments.build / "tidy-passed"
    passed.mkdir(exist_ok=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        parts = pool.map(lambda group: [(group[0], part) for part in split_clashes(*group)], groups)
        units = [unit for units in parts for unit in units]
        results = list(pool.map(lambda unit: passes(unit[0], unit[1], passed), units))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
