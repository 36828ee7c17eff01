"""The code in the README and the docs compiles or runs.

Block n of C or C++ in page.md becomes the file page_n.inc. A source in the folder docs beside this script
includes it, among the declarations that its text assumes. Blocks of Lua run as they are.
"""

import argparse
import ast
import os
import re
import tempfile
from pathlib import Path

from common import INCLUDE, ROOT, finish, run, skip

CONTEXTS = Path(__file__).resolve().with_suffix("")


def blocks(*languages):
    """Yields each one's name, page, first line and text."""
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text()
        found = re.finditer(rf"(?ms)^```(?:{'|'.join(languages)})\n(.*?)^```$", text)
        for number, block in enumerate(found, 1):
            yield f"{page.stem.lower()}_{number}", page, text.count("\n", 0, block.start(1)) + 1, block[1]


def compile_with(command, folder):
    for name, page, line, text in blocks("c", "cpp"):
        (folder / f"{name}.inc").write_text(f'#line {line} "{page}"\n{text}')
    includes = [f"-I{path}" for path in (folder, INCLUDE, INCLUDE / "inlay" / "compat")]
    run(*command, *includes)


def unused_blocks():
    contexts = "".join(path.read_text() for path in CONTEXTS.glob("*.c*"))
    for name, page, line, _ in blocks("c", "cpp"):
        if f'#include "{name}.inc"' not in contexts:
            yield f"{page}:{line}: no source in {CONTEXTS} includes {name}.inc"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["host", "device", "lua"])
    parser.add_argument("--program", help="the compiler or the interpreter")
    arguments = parser.parse_args()
    if not arguments.program:
        skip(f"this build cannot take the {arguments.kind} code")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.kind == "host":
            compile_with([arguments.program, "-std=c++20", "-fsyntax-only", CONTEXTS / "host.cpp"], folder)
            compile_with(
                [arguments.program, "-xc", "-std=c99", "-Werror", "-fsyntax-only", CONTEXTS / "plain.c"],
                folder,
            )
            for _, page, _, text in blocks("python"):
                ast.parse(text, page)
            finish(list(unused_blocks()))
        elif arguments.kind == "device":
            flags = ["-std=c++17", "-gencode=arch=compute_90a,code=compute_90a", "-c", "-o", os.devnull]
            compile_with([arguments.program, *flags, CONTEXTS / "device.cu"], folder)
        else:
            (folder / "examples").symlink_to(ROOT / "examples")
            for *_, text in blocks("lua"):
                run(arguments.program, "-", input=text, cwd=folder)
