"""NumPy's arrays, and whatever else is in host memory."""

import os
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import inlay
import numpy as np
from harness import Place, no_gpu
from products import Products
from solvers import Solvers, solution


class Foreign:
    """An array that speaks DLPack and nothing else."""

    def __init__(self, array, device=(1, 0)):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = lambda: device


class Standard:
    """An array of the array API, which is its own namespace."""

    float64 = np.float64

    def __init__(self, array):
        self.array, self.dtype, self.device = array, array.dtype, "cpu"

    def __dlpack__(self):
        return self.array.__dlpack__()

    def __array_namespace__(self):
        return self

    def empty(self, shape, dtype, device):
        return Standard(np.empty(shape, dtype))

    def astype(self, x, dtype):
        return Standard(x.array.astype(dtype))


class OnCpu(Products, Solvers, Place):
    def test_flags_are_taken_by_their_truth(self):
        a = self.definite((3, 3))
        self.assert_close(inlay.cholesky(a, upper=np.True_, check=0), np.linalg.cholesky(a).T)
        self.assertRaises(TypeError, inlay.inv, a, check=a)

    def test_functions_can_be_sent_to_other_processes(self):
        self.assertIs(pickle.loads(pickle.dumps(inlay.inv)), inlay.inv)

    def test_lists(self):
        self.assert_close(inlay.solve([[2, 1], [1, 1]], np.array([3, 2])), np.array([1.0, 1.0]))

    def test_arrays_that_cannot_be_used_where_they_lie(self):
        a = self.regular((4, 4), "complex128")
        misaligned = np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1).reshape(4, 4)
        records = np.zeros((4, 4), [("value", a.dtype), ("tag", "f8")])
        records["value"] = a
        for x in (a.astype(">c16"), misaligned, records["value"]):
            self.assert_close(inlay.matmul(x, x), a @ a)
            self.assert_close(inlay.inv(x), np.linalg.inv(a))

    def test_other_elements_are_refused(self):
        for dtype in ("longdouble", "object", "U3", "datetime64[s]", "f4,f4"):
            with self.subTest(dtype), self.assertRaisesRegex(TypeError, "^b holds "):
                inlay.matmul(np.ones((2, 2)), np.zeros((2, 2), dtype))
        self.assertRaises(TypeError, inlay.inv, None)
        self.assertRaisesRegex(TypeError, "mask", inlay.inv, np.ma.masked_equal(np.eye(2), 0))

    def test_any_dlpack_array(self):
        a = self.regular((3, 4, 4))
        self.assert_close(inlay.inv(Foreign(a)), np.linalg.inv(a))
        self.assertRaisesRegex(TypeError, "cupy.from_dlpack", inlay.inv, Foreign(a, device=(2, 0)))
        learning = Foreign(a)
        learning.requires_grad = True
        self.assertRaisesRegex(TypeError, "^b requires gradients", inlay.solve, a, learning)

    def test_an_array_of_the_standard_gets_its_own_kind(self):
        a = self.sample((4, 4), "int8")
        self.assert_close(inlay.inv(Standard(a)).array, np.linalg.inv(a))
        self.assertRaisesRegex(
            TypeError, "a is for NumPy and b for the array API", inlay.matmul, a, Standard(a)
        )

    def test_inputs_are_not_copied_and_nothing_is_kept(self):
        a = self.sample((512, 1024))[:, ::2]
        a.flags.writeable = False
        column, small = a[:, 0], self.regular((3, 3))
        inlay.solve(small, small)
        references = sys.getrefcount(a), sys.getrefcount(small)
        tracemalloc.start()
        inlay.matmul(a, column)
        for _ in range(200):
            inlay.matmul(small, small)
            inlay.solve(small, small)
        kept, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        self.assertLess(peak, a.nbytes / 50)
        self.assertLess(kept, 2000)
        self.assertEqual((sys.getrefcount(a), sys.getrefcount(small)), references)

    def test_the_gil_is_released(self):
        """With no switches by the clock, the other thread can run only inside a call."""
        a = self.regular((100, 30, 30))
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        for call in (lambda: inlay.matmul(a, a), lambda: inlay.inv(a)):
            call()
            go, ran = threading.Event(), []
            other = threading.Thread(target=lambda go=go, ran=ran: ran.append(go.wait()))
            other.start()
            go.set()
            for _ in range(5000):
                if not ran:
                    call()
            self.assertTrue(ran)
            other.join()

    def test_threads_share_nothing(self):
        problems = [(self.regular((50, n, n)), self.sample((50, n, 2))) for n in range(1, 25)]
        with ThreadPoolExecutor(4) as pool:
            self.assertIsNone(pool.submit(inlay.last_report).result())
            for got, (a, b) in zip(
                pool.map(inlay.solve, *zip(*problems, strict=True)), problems, strict=True
            ):
                self.assert_close(got, solution(a, b), terms=32)

    def test_a_gpu_that_is_demanded_and_missing_is_an_error(self):
        script = "from inlay import *; inv([[2]]); print(last_report().backend); inv([[2]], backend='inlay')"
        env = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
        result = subprocess.run([sys.executable, "-B", "-c", script], env=env, capture_output=True, text=True)
        self.assertEqual(result.stdout, "cpu\n")
        self.assertIn("RuntimeError: inverse: the inlay backend cannot run: ", result.stderr)

    def test_get_include(self):
        self.assertTrue(Path(inlay.get_include(), "inlay/inlay.cuh").is_file())


class ThroughGpu(Place):
    def test_a_demanded_backend_takes_host_memory(self):
        a, b = self.definite((7, 5, 5)), self.sample((7, 5, 2))
        try:
            inlay.matmul(a[:0], b[:0], backend="inlay")
        except RuntimeError as error:
            raise no_gpu(str(error)) from None
        for backend, function, arguments, exact in [
            ("cublas", inlay.matmul, (a, b), a @ b),
            ("inlay", inlay.matmul, (a, b), a @ b),
            ("inlay", inlay.solve, (a, b), solution(a, b)),
            ("inlay", inlay.cholesky, (a,), np.linalg.cholesky(a)),
        ]:
            self.assert_close(self.call(function, *arguments, backend=backend), exact)
            self.assertEqual(inlay.last_report().backend, backend)
