"""Runs the program that INLAY_BIN names, in a fresh folder for each test."""

import functools
import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Run = subprocess.CompletedProcess[bytes]

PROGRAM = os.path.abspath(os.environ["INLAY_BIN"])
ROOT = Path(__file__).resolve().parents[2]
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


@functools.cache
def backends() -> list[str]:
    status = subprocess.run([PROGRAM, "status", "--json"], capture_output=True, check=True)
    return list(json.loads(status.stdout)["backends"])


def random_array(shape: tuple[int, ...], dtype: DTypeLike = np.float32, seed: int = 0) -> Array:
    """Fractions, or integers over their whole range. Bools are sparse, so that their products vary."""
    generator = np.random.default_rng([seed, *shape])
    kind = np.dtype(dtype).kind
    if kind == "b":
        return np.asarray(generator.random(shape) < 0.3)
    if kind in "iu":
        return np.asarray(generator.integers(0, 2**64, shape, dtype=np.uint64)).astype(dtype)
    real, imag = generator.uniform(-1, 1, (2, *shape))
    return np.asarray(real + 1j * imag if kind == "c" else real).astype(dtype)


def npy_bytes(shape: str, data: bytes = b"", descr: str = "<f4") -> bytes:
    """A file whose header says whatever it is told to."""
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header + data


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def require_backend(self, backend: str) -> None:
        if backend in backends():
            return
        if os.environ.get("INLAY_REQUIRE_GPU") == "1":
            self.fail(f"the {backend} backend cannot run")
        self.skipTest(f"the {backend} backend cannot run")

    def inlay(
        self,
        *words: str,
        stdin: bytes = b"",
        stdout: int | IO[bytes] = subprocess.PIPE,
        env: dict[str, str] | None = None,
        limits: dict[int, int] | None = None,
    ) -> Run:
        def apply_limits() -> None:
            for kind, value in (limits or {}).items():
                resource.setrlimit(kind, (value, value))

        isolated = {"INLAY_PROGRESS_DELAY": "1000", "XDG_CONFIG_HOME": str(self.folder / "config")}
        return subprocess.run(
            [PROGRAM, *words],
            cwd=self.folder,
            input=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=os.environ | isolated | (env or {}),
            preexec_fn=apply_limits if limits else None,
            timeout=300,
        )

    def save(self, a: Array, b: Array) -> None:
        np.save(self.folder / "a.npy", a)
        np.save(self.folder / "b.npy", b)

    def load(self, name: str = "c.npy") -> Array:
        return np.asarray(np.load(self.folder / name))

    def names(self) -> set[str]:
        return {path.name for path in self.folder.iterdir()}

    def succeeded(self, run: Run) -> Run:
        self.assertEqual(
            run.returncode, 0, (run.stdout or b"").decode(errors="replace") + run.stderr.decode()
        )
        return run

    def assert_refused(self, run: Run, *phrases: str, code: int = 1) -> None:
        message = run.stderr.decode()
        self.assertEqual(run.returncode, code, message)
        self.assertRegex(message, r"\Ainlay: [^\n]+\n\Z")
        for phrase in phrases:
            self.assertIn(phrase, message)

    def assert_product(self, c: Array, a: Array, b: Array, input_error: float = 0) -> None:
        """c has numpy.matmul's shape and dtype, and its values within the rounding that the dtype allows."""
        expected = np.asarray(np.matmul(a, b))
        self.assertEqual((c.shape, c.dtype), (expected.shape, expected.dtype))
        if c.dtype.kind in "biu":
            np.testing.assert_array_equal(c, expected)
            return
        wide_a, wide_b = (x.astype(np.complex128 if c.dtype.kind == "c" else np.float64) for x in (a, b))
        exact = wide_a @ wide_b
        output_error = float(np.finfo(c.dtype).eps)
        sum_error = 2 * (a.shape[-1] + 2) * min(output_error, 2.0**-23)
        bound = (sum_error + 2 * input_error) * (np.abs(wide_a) @ np.abs(wide_b)) + output_error * np.abs(
            exact
        )
        self.assertTrue(np.all(np.abs(c - exact) <= bound + np.finfo(c.dtype).smallest_subnormal))
