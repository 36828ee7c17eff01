"""What the solvers do with the arrays of every library, judged by NumPy."""

import itertools

import inlay
import numpy as np
from harness import wide

DTYPES = ("float32", "float64", "complex64", "complex128")
SYSTEMS = [
    ((5, 5), (5,)),
    ((5, 5), (5, 2)),
    ((7, 5, 5), (5,)),
    ((7, 5, 5), (7, 5, 2)),
    ((5, 5), (7, 5, 2)),
    ((5, 5, 5), (5, 5)),  # a matrix, not five vectors
    ((2, 1, 5, 5), (7, 5, 2)),
    ((7, 1, 5, 5), (2, 5, 2)),
    ((2, 5, 5), (2, 5, 300)),
    ((3, 1, 1), (3, 1, 1)),
    ((0, 5, 5), (5, 2)),
    ((5, 5), (5, 0)),
    ((3, 0, 0), (3, 0, 2)),
]


def solution(a, b):
    """NumPy 2's, in any version."""
    if b.ndim == 1:
        return solution(a, b[:, None])[..., 0]
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    return np.linalg.solve(*(np.broadcast_to(wide(x), batch + x.shape[-2:]) for x in (a, b)))


def with_nan_outside(a, lower, diagonal=True):
    kept = np.tri(a.shape[-1], k=0 if diagonal else -1, dtype=bool)
    return np.where(kept if lower else kept.T, a, np.nan).astype(a.dtype)


class Solvers:
    def test_solve_shapes(self):
        for left, right in SYSTEMS:
            with self.subTest(left=left, right=right):
                a, b = self.regular(left), self.sample(right)
                self.assert_close(self.call(inlay.solve, a, b), solution(a, b))

    def test_solve_dtypes(self):
        cases = [(name, name, name) for name in DTYPES]
        cases += [("float32", "float64", "float64"), ("float32", "complex64", "complex64")]
        cases += [("float32", "int8", "float64"), ("float16", "float16", "float32")]
        for left, right, dtype in cases:
            with self.subTest(left=left, right=right):
                a, b = self.regular((7, 5, 5), left), self.sample((7, 5, 2), right)
                self.assert_close(self.call(inlay.solve, a, b), solution(a, b), dtype)

    def test_solve_triangular_shapes(self):
        for left, right in SYSTEMS:
            with self.subTest(left=left, right=right):
                a, b = self.definite(left), self.sample(right)
                self.assert_close(self.call(inlay.solve_triangular, a, b), solution(np.triu(a), b))

    def test_solve_triangular_uses_only_its_triangle(self):
        for lower, unit in itertools.product((False, True), repeat=2):
            with self.subTest(lower=lower, unit=unit):
                a, b = self.definite((7, 5, 5), "complex64") / 8, self.sample((7, 5, 2), "complex64")
                given = with_nan_outside(a, lower, diagonal=not unit)
                got = self.call(inlay.solve_triangular, given, b, lower=lower, unit_diagonal=unit)
                self.assert_close(got, solution(np.nan_to_num(given) + unit * np.eye(5), b), "complex64")

    def test_cholesky_uses_only_its_triangle_and_zeroes_the_other(self):
        for dtype, upper in itertools.product(DTYPES, (False, True)):
            with self.subTest(dtype=dtype, upper=upper):
                a = self.definite((2, 3, 27, 27), dtype)
                exact = np.linalg.cholesky(wide(a))
                got = self.call(inlay.cholesky, with_nan_outside(a, not upper), upper=upper)
                self.assert_close(got, exact.conj().swapaxes(-1, -2) if upper else exact, dtype)
                self.assertFalse((np.tril(got, -1) if upper else np.triu(got, 1)).any())

    def test_inv(self):
        for shape, dtype in [((7, 5, 5), name) for name in DTYPES] + [((40, 40), "float64")]:
            with self.subTest(shape=shape, dtype=dtype):
                a = self.regular(shape, dtype)
                self.assert_close(self.call(inlay.inv, a), np.linalg.inv(wide(a)), dtype, terms=shape[-1] + 3)
        self.assert_close(self.call(inlay.inv, np.array([[2, 1], [1, 1]])), np.array([[1.0, -1], [-1, 2]]))

    def test_empty_matrices(self):
        for function, shape in itertools.product((inlay.inv, inlay.cholesky), ((0, 0), (0, 3, 3), (3, 0, 0))):
            self.assert_close(self.call(function, np.zeros(shape)), np.zeros(shape))

    def test_solvers_of_views(self):
        views = {
            "transposed": lambda xp, x: x.swapaxes(-1, -2),
            "batch axes exchanged": lambda xp, x: x.swapaxes(0, 1),
            "a corner": lambda xp, x: x[::2, 1:, 1:, 1:],
            "repeated": lambda xp, x: xp.broadcast_to(x[:, :1], (3, 7, 5, 5)),
        }
        if self.has_negative_strides:
            views["reversed"] = lambda xp, x: x[::-1, :, ::-1, ::-1]
        whole_a, whole_b = self.definite((3, 4, 5, 5)), self.sample((3, 4, 5, 5))
        for name, view in views.items():
            with self.subTest(name):
                a, b = view(np, whole_a), view(np, whole_b)
                x, y = view(self.xp, self.put(whole_a)), view(self.xp, self.put(whole_b))
                self.assert_close(self.get(inlay.solve(x, y)), solution(a, b))
                self.assert_close(self.get(inlay.solve_triangular(x, y)), solution(np.triu(a), b))
                self.assert_close(self.get(inlay.cholesky(x)), np.linalg.cholesky(a))
                self.assert_close(self.get(inlay.inv(x)), np.linalg.inv(a))

    def test_a_failure_raises_or_voids_its_item_alone(self):
        good, b = self.definite((2, 7, 5, 5)), self.sample((2, 7, 5, 2))
        bad = good.copy()
        failed = np.zeros((2, 7), bool)
        failed[1, [3, 5]] = True
        bad[failed, 2, :] = bad[failed, :, 2] = 0
        for function, others, words in [
            (inlay.solve, (b,), "Singular matrix: pivot 3 of 5 is zero"),
            (inlay.solve_triangular, (b,), "Singular matrix: pivot 3 of 5 is zero"),
            (inlay.inv, (), "Singular matrix: pivot 3 of 5 is zero"),
            (inlay.cholesky, (), "Matrix is not positive definite: pivot 3 of 5 is not positive and finite"),
        ]:
            with self.subTest(words):
                with self.assertRaisesRegex(
                    np.linalg.LinAlgError, rf"^{words} in item \(1, 3\), and 2 of 14 items"
                ):
                    self.call(function, bad, *others)
                got = self.call(function, bad, *others, check=False)
                self.assertTrue(np.isnan(got[failed]).all())
                np.testing.assert_array_equal(got[~failed], self.call(function, good, *others)[~failed])

    def test_a_shared_matrix_fails_all_of_its_items(self):
        a, b = self.regular((2, 1, 5, 5)), self.sample((7, 5, 2))
        a[1] = 0
        for function in (inlay.solve, inlay.solve_triangular):
            with self.assertRaisesRegex(inlay.LinAlgError, r"item \(1, 0\), and 7 of 14"):
                self.call(function, a, b)
            voided = np.isnan(self.call(function, a, b, check=False))
            self.assertTrue(voided[1].all() and not voided[0].any())

    def test_one_failure_in_a_large_batch(self):
        a, b = self.regular((70_001, 2, 2)), self.sample((70_001, 2, 1))
        self.assert_close(self.call(inlay.solve, a, b), solution(a, b))
        a[-1] = 0
        with self.assertRaisesRegex(inlay.LinAlgError, r"item \(70000,\), and 1 of 70001"):
            self.call(inlay.solve, a, b)

    def test_solvers_refuse_shapes(self):
        for shape in [(), (3,), (2, 3), (4, 3, 2)]:
            a = self.put(self.sample(shape))
            for function, count in [
                (inlay.inv, 1),
                (inlay.cholesky, 1),
                (inlay.solve, 2),
                (inlay.solve_triangular, 2),
            ]:
                self.assertRaisesRegex(inlay.LinAlgError, "must be a square matrix", function, *[a] * count)
        a = self.put(self.regular((7, 5, 5)))
        for shape, message in [
            ((4,), "has 4$"),
            ((7, 5), r"b\[\.\.\., None\]"),
            ((2, 5, 1), "7 and 2 differ"),
            ((), "scalar"),
        ]:
            self.assertRaisesRegex(ValueError, message, inlay.solve, a, self.put(self.sample(shape)))
        self.assertRaisesRegex(ValueError, "only matmul and linear", inlay.inv, a, backend="cublas")
