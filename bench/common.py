"""What the scripts that time cubins against a peer's share. It needs CuPy and a GPU."""

import json
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cupy

TYPES = {"fp32": ("float", cupy.float32), "fp64": ("double", cupy.float64)}
OPERAND_BYTES = 256 << 20

Call = Callable[[], object]


@dataclass
class Side:
    ms: float
    error: float


def batch_of(dtype: Any, n: int) -> int:
    return int(OPERAND_BYTES // (n * n * cupy.dtype(dtype).itemsize))


def copy(to: Any, source: Any) -> None:
    to.data.copy_from_device_async(source.data, source.nbytes)


def median_ms(contenders: list[tuple[Call, Call]], turns: int, warm_up: int = 1) -> list[float]:
    """The contenders take turns. Each is an untimed call, which must keep the GPU busy, and a timed one."""
    events = [[(cupy.cuda.Event(), cupy.cuda.Event()) for _ in range(warm_up + turns)] for _ in contenders]
    for turn in range(warm_up + turns):
        for (before, call), pairs in zip(contenders, events, strict=True):
            before()
            pairs[turn][0].record()
            call()
            pairs[turn][1].record()
    cupy.cuda.Device().synchronize()
    return [
        statistics.median(cupy.cuda.get_elapsed_time(*pair) for pair in pairs[warm_up:]) for pairs in events
    ]


def row(
    suite: str, op: str, label: str, n: int, batch: int, ours: Side, peer: Side, copy_ms: float
) -> dict[str, Any]:
    """A row as `inlay bench` writes it. `copy_ms` is the time of a copy that moves as many bytes."""
    shape = {"type": label, "layout": "nn", "m": n, "n": n, "k": n, "batch": batch}
    mine = {"backend": "inlay", "ms": ours.ms, "error": ours.error}
    theirs = {"peer": "GLASS", "peer_ms": peer.ms, "peer_error": peer.error}
    rest = {"percent_of_copy": 100 * copy_ms / ours.ms, "fault": None, "note": None}
    return {"suite": suite, "op": op, **shape, **mine, **theirs, **rest}


def conclude(rows: list[dict[str, Any]], path: Path | None) -> None:
    if path:
        write_rows(path, rows)
    if any(row["fault"] for row in rows):
        sys.exit("a result is wrong")


def write_rows(path: Path, rows: list[dict[str, Any]]) -> None:
    device = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    path.write_text(json.dumps({"device": device, "rows": rows}, indent=1))
