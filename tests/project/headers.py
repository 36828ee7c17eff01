"""Each public header compiles alone, as C++17 and without a warning."""

import argparse
import ctypes
import os
import tempfile
from pathlib import Path

from common import INCLUDE, NVCC_FLAGS, attempt, finish, is_device_header, is_host_header, skip, sources

# The headers that need another library's. Every other one is compiled with Inlay alone on the include path.
NEEDS = {
    "interop/mdspan.cuh": "libcudacxx",
    "interop/cute.cuh": "cutlass",
    "compat/cublasdx/with_cute.cuh": "cutlass",
}
# Those that include a library's headers if they find them.
MAY_USE = {"compat/cublasdx.hpp": "cutlass"}


def including(name):
    """A source that includes the header twice, to catch a missing include guard."""
    return f"#include <inlay/{name}>\n" * 2


def under_host_compiler(compiler, name, extra):
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{INCLUDE}", *extra]
    result = attempt(compiler, *flags, "-x", "c++", "-", input=including(name))
    return result.returncode, result.stdout


def under_nvcc(nvcc, name, extra):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "alone.cu").write_text(including(name))
        result = attempt(nvcc, *NVCC_FLAGS, *extra, "-arch=sm_90a", "-ptx", "alone.cu", cwd=folder)
    return result.returncode, result.stdout


def under_nvrtc(library, name, extra):
    return nvrtc_verdict(library, including(name), [f"-I{INCLUDE}", *extra])


def nvrtc_verdict(library, text, flags):
    """Whether `text` fails or warns, and the log."""
    nvrtc = ctypes.CDLL(os.path.realpath(library))
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), text.encode(), b"alone.cu", 0, None, None) == 0
    options = [b"-std=c++17", b"-arch=compute_90a", *(flag.encode() for flag in flags)]
    status = nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return status or b"warning" in log.value, log.value.decode()


# Each compiler, and the headers that it must take.
COMPILERS = {
    "host": (under_host_compiler, is_host_header),
    "nvcc": (under_nvcc, lambda name: not name.startswith(("sim/", "host/"))),
    "nvrtc": (under_nvrtc, is_device_header),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=COMPILERS)
    parser.add_argument("--compiler", help="the program, or for NVRTC the library")
    parser.add_argument(
        "--needing", choices=set(NEEDS.values()), help="take the headers that use this library"
    )
    parser.add_argument("--include", nargs="*", default=[], help="that library's folders")
    arguments = parser.parse_args()
    if not arguments.compiler:
        skip("this build has no CUDA toolkit")
    if arguments.needing and not arguments.include:
        skip(f"this build has not found the headers of {arguments.needing}")
    compile_header, takes = COMPILERS[arguments.kind]
    names = [path.relative_to(INCLUDE / "inlay").as_posix() for path in sources(INCLUDE / "inlay")]
    uses = NEEDS | MAY_USE if arguments.needing else NEEDS
    names = [name for name in names if uses.get(name) == arguments.needing]
    extra = [f"-I{folder}" for folder in arguments.include]
    if arguments.kind == "nvrtc" and arguments.needing == "cutlass":
        extra.append("-default-device")  # CuTe has functions with no execution space
    results = {name: compile_header(arguments.compiler, name, extra) for name in names if takes(name)}
    assert results, "no header was found"
    print(f"{len(results)} headers")
    finish([f"{name} does not compile alone:\n{log}" for name, (failed, log) in results.items() if failed])
