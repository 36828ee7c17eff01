"""inlay solve against numpy.linalg.solve."""

import io
import itertools
import json

import numpy as np
from harness import NO_GPU, Array, Case, Run, npy_bytes, random_array
from numpy.typing import DTypeLike

SOLVE = ("solve", "a.npy", "b.npy", "-o", "x.npy")
FIELDS = ("float32", "float64", "complex64", "complex128")


def general(shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> Array:
    """Well conditioned, with its large entries off the diagonal."""
    n = shape[-1]
    return np.asarray(random_array(shape, dtype) + 2 * n * np.eye(n)[::-1]).astype(dtype)


def definite(shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> Array:
    root = random_array(shape, dtype)
    return np.asarray(root @ root.conj().swapaxes(-1, -2) + shape[-1] * np.eye(shape[-1])).astype(dtype)


def solution(a: Array, b: Array) -> Array:
    if b.ndim in (1, a.ndim - 1):
        columns = b.reshape((1,) * (a.ndim - 1 - b.ndim) + b.shape + (1,))
        return np.asarray(np.linalg.solve(a, columns)[..., 0])
    return np.asarray(np.linalg.solve(a, b.reshape((1,) * max(0, a.ndim - b.ndim) + b.shape)))


class Solving(Case):
    backend = "cpu"

    def solve(self, a: Array, b: Array, *flags: str) -> Run:
        self.save(a, b)
        return self.inlay(*SOLVE, "--backend", self.backend, *flags)

    def assert_solution(self, x: Array, a: Array, b: Array) -> None:
        expected = solution(a, b)
        self.assertEqual((x.shape, x.dtype), (expected.shape, expected.dtype))
        tolerance = 50 * float(np.finfo(x.dtype).eps) * np.abs(expected).max(initial=0)
        np.testing.assert_allclose(x, expected, rtol=0, atol=tolerance, equal_nan=False)

    def check(self, a: Array, b: Array, *flags: str) -> None:
        self.assertEqual(self.succeeded(self.solve(a, b, *flags)).stderr, b"")
        self.assert_solution(self.load("x.npy"), a, b)


class OnCpu(Solving):
    def setUp(self) -> None:
        super().setUp()
        self.require_backend(self.backend)

    def test_dtypes(self) -> None:
        for dtype in FIELDS:
            with self.subTest(dtype=dtype):
                self.check(general((7, 5, 5), dtype), random_array((7, 5), dtype))
                self.check(definite((7, 5, 5), dtype), random_array((7, 5), dtype), "--spd")

    def test_one_matrix_for_a_batch(self) -> None:
        self.check(general((5, 5)), random_array((9, 5, 3), np.float64))
        self.check(definite((1, 5, 5)), random_array((9, 5), np.float64), "--spd")

    def test_singular_items_become_nan_and_the_first_ten_are_named(self) -> None:
        a, b = general((40, 5, 5)), random_array((40, 5), np.float64)
        bad = np.arange(40) % 3 == 1
        a[bad, :, 2] = 0
        run = self.solve(a, b)
        lines = run.stderr.decode().splitlines()
        self.assertEqual(run.returncode, 1)
        named = [f"inlay: item {item} is singular: pivot 3 of 5 is zero" for item in range(1, 30, 3)]
        self.assertEqual(lines[:-1], named)
        self.assertIn("13 of 40 items", lines[-1])
        x = self.load("x.npy")
        self.assertTrue(np.isnan(x[bad]).all())
        self.assert_solution(x[~bad], a[~bad], b[~bad])


class OnInlay(OnCpu):
    backend = "inlay"


class Rules(Solving):
    def test_shapes_in_both_orders(self) -> None:
        pairs: list[tuple[tuple[int, ...], tuple[int, ...]]] = [
            ((1, 1), (1,)),
            ((4, 4), (4,)),
            ((70, 70), (70, 300)),
            ((4, 4), (3, 4, 2)),
            ((4, 4, 4), (4, 4)),
            ((3, 4, 4), (4,)),
            ((3, 4, 4), (3, 4, 2)),
            ((3, 4, 4), (1, 4, 2)),
            ((2, 3, 4, 4), (2, 3, 4)),
            ((2, 1, 4, 4), (1, 3, 4, 2)),
            ((0, 0), (0,)),
            ((4, 4), (4, 0)),
            ((0, 4, 4), (0, 4)),
            ((3, 0, 0), (3, 0, 2)),
        ]
        for (left, right), arrange in itertools.product(pairs, (np.ascontiguousarray, np.asfortranarray)):
            with self.subTest(left=left, right=right, order=arrange.__name__):
                b = arrange(random_array(right, np.float64))
                self.check(arrange(general(left)), b)
                self.check(arrange(definite(left)), b, "--spd")

    def test_promotion(self) -> None:
        for left, right in itertools.product((*FIELDS, "int8", "uint64", "bool", ">f4"), repeat=2):
            with self.subTest(left=left, right=right):
                self.check(np.array([[0, 3], [7, 1]]).astype(left), np.array([5, 1]).astype(right))

    def test_float16_is_solved_in_float32(self) -> None:
        a, b = general((4, 4), np.float16), random_array((4,), np.float16)
        self.succeeded(self.solve(a, b))
        self.assert_solution(self.load("x.npy"), a.astype(np.float32), b.astype(np.float32))

    def test_several_pieces(self) -> None:
        a, b = general((800_000, 2, 2)), random_array((800_000, 2), np.float64)
        a[-1] = 0
        self.assertIn(b"item 799999 is singular", self.solve(np.asfortranarray(a), b).stderr)
        self.assert_solution(self.load("x.npy")[:-1], a[:-1], b[:-1])

    def test_one_singular_matrix(self) -> None:
        a = np.array([[1, 2], [2, 4]], np.complex64)
        self.assert_refused(self.solve(a, np.ones(2, np.float32)), "A is singular: pivot 2 of 2 is zero")
        self.assertTrue(np.isnan(self.load("x.npy").view(np.float32)).all())
        self.assertIn(b"item (1, 0) is singular", self.solve(a, np.ones((2, 1, 2, 3))).stderr)
        self.assertTrue(np.isnan(self.load("x.npy")).all())

    def test_spd_fails_items_that_are_not(self) -> None:
        a, b = definite((5, 3, 3)), random_array((5, 3), np.float64)
        a[0, 0, 1] *= 1 + 1e-15
        a[1, 1, 1] = -1
        a[2, 0, 2] += 1e-3
        a[3, 1, 2] = np.nan
        run = self.solve(a, b, "--spd", "--json")
        report = json.loads(run.stdout)
        self.assertEqual((run.returncode, report["ok"], report["failed"]), (1, False, 3))
        self.assertEqual(
            report["failures"],
            [
                {"index": [1], "reason": "item 1 is not positive definite: pivot 2 of 3 is not positive"},
                {"index": [2], "reason": "item 2 is not symmetric: [2, 0] is not equal to [0, 2]"},
                {"index": [3], "reason": "item 3 is not symmetric: [2, 1] is not equal to [1, 2]"},
            ],
        )
        self.assertIn(report["error"], run.stderr.decode())
        x = self.load("x.npy")
        self.assertTrue(np.isnan(x[1:4]).all())
        self.assert_solution(x[::4], a[::4], b[::4])
        for matrix in ([[2, 1j], [1j, 2]], [[complex(2, np.nan), 0], [0, 2]]):
            self.assert_refused(self.solve(np.array(matrix), np.ones(2), "--spd"), "not Hermitian")

    def test_bad_shapes_leave_an_earlier_output(self) -> None:
        (self.folder / "x.npy").write_bytes(b"earlier")
        for left, right, cause in [
            ((3,), (3,), "A must be a matrix"),
            ((3, 3), (), "B is a scalar"),
            ((3, 4), (3,), "A must be square"),
            ((3, 3), (4, 2), "A has 3 rows, but a right-hand side has 4"),
            ((5, 3, 3), (3, 2), "one vector an item"),
            ((5, 3, 3), (4, 3, 2), "the batch dimensions 5 and 4 differ"),
        ]:
            self.assert_refused(self.solve(np.ones(left), np.ones(right)), f"A {left} and B {right}", cause)
        self.assertEqual((self.folder / "x.npy").read_bytes(), b"earlier")
        self.assertEqual(self.names(), {"a.npy", "b.npy", "x.npy"})

    def test_an_endless_batch_of_empty_systems_ends(self) -> None:
        (self.folder / "a.npy").write_bytes(npy_bytes(f"({2**50}, 0, 0)"))
        (self.folder / "b.npy").write_bytes(npy_bytes("(0,)"))
        self.succeeded(self.inlay(*SOLVE))
        self.assertEqual(self.load("x.npy").shape, (2**50, 0))

    def test_reports_and_pipes(self) -> None:
        a, b = general((4, 4)), random_array((4,), np.float64)
        report = json.loads(self.succeeded(self.solve(a, b, "--json")).stdout)
        keys = "ok output shape dtype method failed failures backend reason solve_seconds total_seconds"
        self.assertEqual(list(report), keys.split())
        run = self.inlay("solve", "-", "b.npy", "-o", "-", stdin=(self.folder / "a.npy").read_bytes())
        self.assert_solution(np.load(io.BytesIO(self.succeeded(run).stdout)), a, b)
        self.assertRegex(run.stderr.decode(), r"shape +\(4,\)\ndtype +float64\nbackend +cpu\nreason +.+\n")

    def test_backends_that_cannot_run(self) -> None:
        self.save(general((4, 4)), np.ones(4))
        self.assert_refused(self.inlay(*SOLVE, "--backend", "cublas"), "auto|inlay|cpu", code=2)
        self.assert_refused(self.inlay(*SOLVE, "--backend", "inlay", env=NO_GPU), "inlay backend cannot run")
        self.assertEqual(self.names(), {"a.npy", "b.npy"})
