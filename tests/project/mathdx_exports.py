"""libmathdx exports what its headers declare and nothing else, and those headers are C."""

import re
import sys

from common import INCLUDE, finish, run

COMPAT = INCLUDE / "inlay" / "compat"
HEADERS = ["libcommondx.h", "libcublasdx.h", "libmathdx.h"]

if __name__ == "__main__":
    library, compiler = sys.argv[1:]
    declared = set()
    for header in HEADERS:
        declared |= set(
            re.findall(r"^LIBMATHDX_API [^(]*\b(\w+)\(", (COMPAT / header).read_text(), re.MULTILINE)
        )
        strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
        run(compiler, "-x", "c", *strict, "-", f"-I{COMPAT}", input=f"#include <{header}>\n")
    exported = set(run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split())
    faults = [f"{name} is declared but not exported" for name in sorted(declared - exported)]
    faults += [f"{name} is exported but not declared" for name in sorted(exported - declared)]
    dynamic = run("readelf", "--dynamic", library)
    faults += [] if "[libmathdx.so.0]" in dynamic else ["the soname is not libmathdx.so.0"]
    faults += [f"it needs {name}" for name in re.findall(r"NEEDED.*\[(lib(?:cu|nv|inlay|gomp).*)\]", dynamic)]
    finish(faults)
