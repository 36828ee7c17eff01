"""The problems, checks and table of the scripts that time solvers against a peer's. It needs CuPy."""

import math
import statistics
from dataclasses import dataclass
from functools import partial
from typing import Any

import cupy
import numpy
from common import TYPES, batch_of, copy

DISTINCT = 61


@dataclass(frozen=True)
class Case:
    routine: str
    label: str
    n: int

    @property
    def columns(self) -> int:
        return {"trsm": self.n, "posv": 1}.get(self.routine, 0)


class Operands:
    """A batch on the GPU that repeats a few random problems. NumPy sees column-major data transposed."""

    def __init__(self, case: Case, multiple: int = 1) -> None:
        self.case = case
        n, dtype = case.n, TYPES[case.label][1]
        self.batch = batch_of(dtype, n) // multiple * multiple
        random = numpy.random.default_rng(n)
        a = random.uniform(-1, 1, (DISTINCT, n, n))
        if case.routine != "getrf":
            a = (a + a.swapaxes(1, 2)) / (2 * math.sqrt(n)) + 1.5 * numpy.eye(n)
        self.distinct = [
            x.astype(dtype) for x in (a, random.uniform(-1, 1, (DISTINCT, max(case.columns, 1), n)))
        ]
        places = cupy.arange(self.batch) % DISTINCT
        self.inputs = [cupy.asarray(x)[places] for x in self.distinct]

    def outputs(self) -> list[Any]:
        pivots = cupy.zeros((self.batch, self.case.n), cupy.uint32)
        return [self.inputs[0].copy(), self.inputs[1].copy(), pivots]

    def restore(self, outputs: list[Any]) -> None:
        copy(outputs[1], self.inputs[1])
        copy(outputs[0], self.inputs[0])

    def residual(self, outputs: list[Any]) -> float:
        """The largest backward error of 64 items, the first and the last among them."""
        items = numpy.linspace(0, self.batch - 1, 64).astype(numpy.int64)
        a, b = (x[items % DISTINCT].swapaxes(1, 2).astype(float) for x in self.distinct)
        found = [output[cupy.asarray(items)].get() for output in outputs]
        factors, x = (result.swapaxes(1, 2).astype(float) for result in found[:2])
        norm = partial(numpy.linalg.norm, axis=(1, 2))
        errors = []
        if self.case.routine == "trsm":
            a = numpy.tril(a)
        elif self.case.routine == "getrf":
            for matrix, pivots in zip(a, numpy.minimum(found[2], self.case.n - 1), strict=True):
                for i, other in enumerate(pivots):
                    matrix[[i, other]] = matrix[[other, i]]
            lower = numpy.tril(factors, -1) + numpy.eye(self.case.n)
            errors.append(norm(lower @ numpy.triu(factors) - a) / norm(a))
        else:
            errors.append(norm(numpy.tril(factors) @ numpy.tril(factors).swapaxes(1, 2) - a) / norm(a))
        if self.case.columns:
            errors.append(norm(a @ x - b) / (norm(a) * norm(x)))
        return float(numpy.max(errors))

    @property
    def tolerance(self) -> float:
        return float(15 * numpy.finfo(TYPES[self.case.label][1]).eps)


def print_ratios(rows: list[dict[str, Any]], peer: str) -> None:
    sizes = sorted({result["n"] for result in rows})
    lines: dict[str, dict[int, float]] = {}
    for result in rows:
        if result["fault"] is None:
            lines.setdefault(f"{result['op']} {result['type']}", {})[result["n"]] = (
                result["peer_ms"] / result["ms"]
            )
    print(f"{peer + ' / Inlay':18}", *(f"{n:5}" for n in sizes), " mean")
    for name, ratios in sorted(lines.items()):
        cells = (f"{ratios[n]:5.2f}" if n in ratios else "    -" for n in sizes)
        print(f"{name:18}", *cells, f"{statistics.geometric_mean(ratios.values()):5.2f}")
    if every := [ratio for ratios in lines.values() for ratio in ratios.values()]:
        print(f"geometric mean {statistics.geometric_mean(every):.2f}, least {min(every):.2f}")
