#!/usr/bin/env python3
"""Times the Python package against PyTorch's same calls, by the wall clock.

The two take turns on the same tensors, and a sample of each result is checked in fp64 on the CPU.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import inlay
import torch

Function = Callable[..., Any]

FUNCTIONS: dict[str, tuple[Function, Function]] = {
    "matmul": (inlay.matmul, torch.matmul),
    "solve": (inlay.solve, torch.linalg.solve),
    "cholesky": (inlay.cholesky, torch.linalg.cholesky),
    "inv": (inlay.inv, torch.linalg.inv),
}
TYPES = {"fp32": torch.float32, "fp64": torch.float64}
LARGE = [
    ("solve", "fp64", 9, 1_000_000),
    ("cholesky", "fp32", 27, 8192),
    ("matmul", "fp32", 6, 1_000_000),
    ("matmul", "fp64", 6, 1_000_000),
]
TINY = [("matmul", "fp32", 6, 1)] + [(op, "fp32", 6, 8) for op in FUNCTIONS]
TURNS = 15
TINY_CALLS = 200  # too few to fill the GPU's queue, which would make the CPU wait


def operands(op: str, dtype: Any, n: int, batch: int, device: str) -> list[Any]:
    def uniform(columns: int) -> Any:
        return torch.rand(batch, n, columns, dtype=dtype, device=device) * 2 - 1

    a, shift = uniform(n), (n + 1) * torch.eye(n, dtype=dtype, device=device)
    if op == "matmul":
        return [a, uniform(n)] if batch > 1 else [a[0], uniform(n)[0]]
    if op == "cholesky":
        return [a @ a.mT + shift]
    return [a + shift.flip(0), uniform(1)] if op == "solve" else [a + shift.flip(0)]


def median_ms(functions: tuple[Function, Function], arguments: list[Any], is_tiny: bool) -> list[float]:
    """A large call's time runs until its result is complete, and a tiny one's until it returns."""
    wait = torch.cuda.synchronize if arguments[0].is_cuda else lambda: None
    calls = TINY_CALLS if is_tiny else 1
    times: list[list[float]] = [[] for _ in functions]
    for _ in range(2 + TURNS):
        for function, samples in zip(functions, times, strict=True):
            wait()
            start = time.perf_counter()
            for _ in range(calls):
                function(*arguments)
            if not is_tiny:
                wait()
            samples.append((time.perf_counter() - start) * 1e3 / calls)
    return [statistics.median(samples[2:]) for samples in times]


def sample_of(x: Any) -> Any:
    return (x[torch.linspace(0, len(x) - 1, 256).long()] if x.ndim > 2 else x).cpu().double()


def measure(op: str, label: str, n: int, batch: int, is_tiny: bool, device: str) -> dict[str, Any]:
    arguments = operands(op, TYPES[label], n, batch, device)
    ms, peer_ms = median_ms(FUNCTIONS[op], arguments, is_tiny)
    exact = FUNCTIONS[op][1](*map(sample_of, arguments))
    error, peer_error = (
        float((sample_of(f(*arguments)) - exact).norm() / exact.norm()) for f in FUNCTIONS[op]
    )
    if not error <= n * torch.finfo(TYPES[label]).eps:
        sys.exit(f"{op} is wrong in {label} at n = {n}: the relative error is {error}")
    report = inlay.last_report()
    assert report is not None
    shape = {"type": label, "layout": "nn", "m": n, "n": 1 if op == "solve" else n, "k": n, "batch": batch}
    ours = {"backend": report.backend, "ms": ms, "error": error}
    theirs = {"peer": "PyTorch", "peer_ms": peer_ms, "peer_error": peer_error}
    rest = {"percent_of_copy": None, "fault": None, "note": None}
    return {"suite": "python", "op": f"tiny {op}" if is_tiny else op, **shape, **ours, **theirs, **rest}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--json", type=Path, help="writes the rows, as `inlay bench` does")
    arguments = parser.parse_args()
    if arguments.device == "cuda" and not torch.cuda.is_available():
        sys.exit("PyTorch sees no GPU.")
    torch.manual_seed(0)
    rows = []
    print(f"{'':14}{'type':5}{'n':>3}{'batch':>9}{'Inlay, µs':>12}{'PyTorch, µs':>13}{'speedup':>9}")
    for cases in (TINY, LARGE):
        for op, label, n, batch in cases:
            row = measure(op, label, n, batch, cases is TINY, arguments.device)
            ours, theirs = row["ms"] * 1e3, row["peer_ms"] * 1e3
            print(
                f"{row['op']:14}{label:5}{n:3}{batch:9}{ours:12.1f}{theirs:13.1f}{theirs / ours:8.2f}x",
                flush=True,
            )
            rows.append(row)
    if arguments.json:
        device = torch.cuda.get_device_name() if arguments.device == "cuda" else "CPU"
        arguments.json.write_text(json.dumps({"device": device, "rows": rows}, indent=1))


if __name__ == "__main__":
    main()
