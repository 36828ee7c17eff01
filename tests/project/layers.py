"""Each layer includes only itself and the layers listed before it."""

import posixpath
import re

from common import ROOT, finish, sources

DEVICE = [
    "core",
    "ptx",
    "tile",
    "blas",
    "lapack",
    "fft",
    "pipeline",
    "emulation",
    "dx",
    "linked",
    "kernels",
    "inlay.cuh",
]
OPT_IN = ["launch.cuh", "pipeline.cuh", "emulation.cuh", "dx_host.cuh", "dx.cuh", "interop", "compat"]
SOURCE = [
    "text",
    "cuda",
    "jit",
    "cpu",
    "host",
    "npy",
    "arrays",
    "reference",
    "facade",
    "mathdx",
    "lua",
    "python",
    "cli",
]

# These include no standard or CUDA header, each of which would cost every user compile time.
SELF_CONTAINED = {f"include/inlay/{name}" for name in DEVICE}


def allowed_layers():
    """Maps each layer to the layers that it may include."""
    device = [f"include/inlay/{name}" for name in DEVICE + OPT_IN]
    source = [f"src/{name}" for name in SOURCE]
    core, sim = "include/inlay/core", "include/inlay/sim"
    host = ["include/inlay/host", "include/inlay/host.hpp"]

    allowed = {layer: set(device[: i + 1]) for i, layer in enumerate(device)}
    allowed |= {layer: {core, *host[: i + 1]} for i, layer in enumerate(host)}
    allowed |= {layer: {*device, *host, *source[: i + 1]} for i, layer in enumerate(source)}
    allowed[sim] = {core, sim, "include/inlay/ptx", host[0]}
    allowed["include/inlay/lua_modules.h"] = set()
    allowed["src/lua"].add("include/inlay/lua_modules.h")
    allowed["src/sim"] = allowed[sim] | {"src/sim"}
    allowed["include/inlay/ptx"].add(sim)
    allowed["src/cpu"].add(sim)  # for the declarations of CUDA's builtins
    allowed["include/inlay/launch.cuh"] |= {sim, host[0]}
    allowed["include/inlay/pipeline.cuh"].add(host[0])
    allowed["include/inlay/compat"].add(host[0])
    return allowed


def layer_of(path):
    return "/".join(path.split("/")[: 3 if path.startswith("include/") else 2])


def resolve(name, includer, files):
    """The project's file that an #include names, or None."""
    folders = [posixpath.dirname(includer), "include", "src"]
    paths = (posixpath.normpath(posixpath.join(folder, name)) for folder in folders)
    return next((path for path in paths if path in files), None)


def find_faults(files):
    """Checks a map from path to text."""
    allowed = allowed_layers()
    for path, text in files.items():
        layer = layer_of(path)
        if layer not in allowed:
            yield f"{path}: {layer} is not a known layer"
            continue
        for name in re.findall(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', text, re.MULTILINE):
            included = resolve(name, path, files)
            if included and layer_of(included) not in allowed[layer]:
                yield f"{path} includes {name}, but {layer} may not use {layer_of(included)}"
            elif not included and layer in SELF_CONTAINED:
                yield f"{path} includes {name}, but device headers include only each other"


if __name__ == "__main__":
    paths = sources(ROOT / "include") + sources(ROOT / "src")
    print(f"{len(paths)} files")
    finish(list(find_faults({path.relative_to(ROOT).as_posix(): path.read_text() for path in paths})))
