"""inlay gemm gives what numpy.matmul gives, on each backend."""

import itertools
import json
from typing import Any

import numpy as np
from harness import ROOT, Array, Case, random_array

FLOATS = ["float16", "float32", "float64", "complex64", "complex128"]
INTEGERS = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]

SHAPES: list[tuple[tuple[int, ...], tuple[int, ...]]] = [
    ((5,), (5,)),
    ((5,), (5, 3)),
    ((4, 5), (5,)),
    ((1, 1), (1, 1)),
    ((7, 1), (1, 9)),
    ((67, 45), (45, 33)),
    ((6, 4, 5), (6, 5, 3)),
    ((6, 4, 5), (5, 3)),
    ((6, 1, 5), (5, 3)),
    ((4, 5), (6, 5, 3)),
    ((1, 4, 5), (6, 5, 3)),
    ((6, 4, 5), (5,)),
    ((5,), (6, 5, 3)),
    ((2, 1, 4, 5), (3, 5, 3)),
    ((2, 3, 2, 4, 5), (2, 1, 2, 5, 3)),
]
EMPTY_SHAPES: list[tuple[tuple[int, ...], tuple[int, ...]]] = [
    ((0, 3), (3, 4)),
    ((2, 3), (3, 0)),
    ((2, 0), (0, 4)),
    ((0,), (0,)),
    ((0, 2, 3), (1, 3, 4)),
    ((5, 2, 0), (5, 0, 4)),
    ((3, 0, 2, 3), (3, 1, 3, 4)),
]


class OnCpu(Case):
    backend = "cpu"
    dtypes = FLOATS + INTEGERS

    def setUp(self) -> None:
        super().setUp()
        if self.backend != "auto":
            self.require_backend(self.backend)

    def multiply(self, a: Array, b: Array, *options: str) -> Array:
        self.save(a, b)
        run = self.inlay(
            "gemm", "a.npy", "b.npy", "-o", "c.npy", "--backend", self.backend, "--json", *options
        )
        report: dict[str, Any] = json.loads(self.succeeded(run).stdout)
        c = self.load()
        self.assertEqual((report["shape"], report["dtype"]), (list(c.shape), c.dtype.name))
        self.assertIn(self.backend, (report["backend"], "auto"))
        return c

    def check(self, a: Array, b: Array) -> None:
        self.assert_product(self.multiply(a, b), a, b)

    def test_shipped_example(self) -> None:
        self.check(np.load(ROOT / "examples/data/a.npy"), np.load(ROOT / "examples/data/b.npy"))

    def test_shapes(self) -> None:
        for left, right in SHAPES + EMPTY_SHAPES:
            with self.subTest(left=left, right=right):
                self.check(random_array(left), random_array(right, seed=1))

    def test_fortran_order(self) -> None:
        for index, (left, right) in enumerate(SHAPES[5:]):
            a, b = random_array(left), random_array(right, seed=1)
            with self.subTest(left=left, right=right):
                self.check(np.asfortranarray(a), b if index % 2 else np.asfortranarray(b))

    def test_dtypes(self) -> None:
        for dtype in self.dtypes:
            with self.subTest(dtype=dtype):
                self.check(random_array((19, 7), dtype), random_array((7, 11), dtype, seed=1))

    def test_mixed_dtypes(self) -> None:
        pairs = [("float32", "float64"), ("int16", "float16"), ("int64", "uint64"), ("float64", "complex64")]
        for left, right in pairs:
            with self.subTest(left=left, right=right):
                self.check(random_array((40, 37), left), random_array((37, 11), right, seed=1))

    def test_precisions(self) -> None:
        a, b = random_array((64, 48)), random_array((48, 32))
        for precision, error in [("FP32", 0), ("Tf32", 2**-11), ("fp16", 2**-11), ("BF16", 2**-8)]:
            with self.subTest(precision=precision):
                self.assert_product(self.multiply(a, b, "--precision", precision), a, b, error)

    def test_lower_precision_leaves_float64_alone(self) -> None:
        a, b = random_array((9, 8)), random_array((8, 7), np.float64)
        self.assert_product(self.multiply(a, b, "--precision", "bf16"), a, b)

    def test_float32_keeps_every_bit(self) -> None:
        self.assertEqual(self.multiply(np.array([[1024.5]], np.float32), np.ones((1, 1), np.float32)), 1024.5)

    def test_float16_is_summed_in_float32(self) -> None:
        self.assertEqual(self.multiply(np.ones(4096, np.float16), np.ones(4096, np.float16)), 4096)

    def test_nan_and_infinity_spread_as_in_numpy(self) -> None:
        c = self.multiply(np.array([[np.inf, 1], [np.nan, 1], [2, 3]]), np.array([[1.0, 0], [1, 1]]))
        np.testing.assert_array_equal(c, [[np.inf, np.nan], [np.nan, np.nan], [5, 3]])

    def test_batch_beyond_a_grid_dimension(self) -> None:
        self.check(random_array((65537, 2, 3)), random_array((65537, 3, 2)))


class OnInlay(OnCpu):
    backend = "inlay"

    def test_a_large_product_is_emulated_on_sm_90(self) -> None:
        gpu = json.loads(self.inlay("status", "--json").stdout)["gpu"]
        a, b = random_array((2048, 2048)), random_array((2048, 2048), seed=1)
        self.save(a, b)
        run = self.succeeded(
            self.inlay("gemm", "a.npy", "b.npy", "-o", "c.npy", "--mantissa-bits=23", "--json")
        )
        self.assertEqual(json.loads(run.stdout)["emulated"], gpu["compute_capability"] == "9.0")
        exact = a[::97].astype(np.float64) @ b
        self.assertLess(np.linalg.norm(self.load()[::97] - exact), 2e-6 * np.linalg.norm(exact))


class OnCublas(OnCpu):
    backend = "cublas"
    dtypes = FLOATS


class OnAutomatic(OnCpu):
    backend = "auto"

    def test_256_true_terms_are_true(self) -> None:
        self.check(np.ones((2, 256), bool), np.ones((256, 2), bool))

    def test_result_in_several_pieces(self) -> None:
        for left, right in [((2200, 2), (2, 8000)), ((5, 1900, 1), (5, 1, 1900))]:
            with self.subTest(left=left, right=right):
                a, b = random_array(left, np.float64), random_array(right, np.float64)
                np.testing.assert_allclose(
                    self.multiply(a, b)[..., ::97], a @ b[..., ::97], rtol=0, atol=1e-15
                )


class Promotion(Case):
    def test_every_pair_of_dtypes(self) -> None:
        for left, right in itertools.product(FLOATS + INTEGERS, repeat=2):
            with self.subTest(left=left, right=right):
                a, b = random_array((4, 5), left), random_array((5, 3), right)
                self.save(a, b)
                self.succeeded(self.inlay("gemm", "a.npy", "b.npy", "-o", "c.npy", "--backend", "cpu"))
                self.assert_product(self.load(), a, b)
