"""The way of a GPU's arrays, through a build of the package whose kernels are doubles."""

import sys

import fake_cupy
import inlay
import numpy as np
import test_numpy
from harness import OnCupy
from products import Products
from solvers import Solvers, solution

sys.modules["cupy"] = fake_cupy


class OnFakeGpu(Products, Solvers, OnCupy):
    def setUp(self):
        """Nothing ever waits for the default stream."""
        super().setUp()
        fake_cupy.streams[:] = [0x1000]

    def test_the_result_is_made_on_the_arrays_gpu(self):
        a = self.regular((3, 4, 4))
        with fake_cupy.cuda.Device(1):
            x = self.put(a)
        result = inlay.solve(x, x[0, 0])
        self.assertEqual(result.data.device_id, 1)
        self.assert_close(self.get(result), solution(a, a[0, 0]))
        self.assertRaisesRegex(ValueError, "a is on GPU 1 and b is on GPU 0", inlay.matmul, x, self.put(a))

    def test_only_a_check_waits(self):
        for function, count, keywords, waits in [
            (inlay.matmul, 2, {}, False),
            (inlay.linear, 2, {}, False),
            (inlay.solve, 2, {"check": False}, False),
            (inlay.solve_triangular, 2, {"check": False}, False),
            (inlay.cholesky, 1, {"check": False}, False),
            (inlay.inv, 1, {"check": False}, False),
            (inlay.inv, 1, {}, True),
        ]:
            a = self.put(np.eye(3))
            result = function(*[a] * count, **keywords)
            a.data.contents[...] = 4 * np.eye(3)  # the upload that is still in the stream would take this
            self.assertEqual(np.array_equal(self.get(a), np.eye(3)), waits)
            self.assertFalse(np.isnan(self.get(result)).any())

    def test_mantissa_bits_allow_emulation(self):
        a = self.sample((40, 40))
        for bits in (52, 0):
            self.assert_close(self.call(inlay.matmul, a, a, mantissa_bits=bits), a @ a)
            self.assertEqual(inlay.last_report().is_emulated, bits > 0)

    def test_the_cpu_cannot_take_device_memory(self):
        a = self.put(np.eye(3))
        self.assertRaisesRegex(RuntimeError, "is in device memory", inlay.matmul, a, a, backend="cpu")
        self.assertRaisesRegex(TypeError, "a is for CuPy and b for NumPy", inlay.matmul, a, np.eye(3))


class ThroughFakeGpu(test_numpy.ThroughGpu):
    def setUp(self):
        super().setUp()
        fake_cupy.streams[:] = [0]
