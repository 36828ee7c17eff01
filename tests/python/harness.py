"""Each library and device as a place where a test can put NumPy's arrays."""

import importlib
import os
import unittest

import inlay
import numpy as np

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def no_gpu(reason):
    if os.environ.get("INLAY_REQUIRE_GPU") == "1":
        return AssertionError(f"INLAY_REQUIRE_GPU=1, but {reason}")
    return unittest.SkipTest(reason)


def load(name):
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise unittest.SkipTest(f"{name} cannot be imported: {error}") from None


class Place(unittest.TestCase):
    """NumPy. `xp` is the library's module."""

    xp = np
    on_gpu = False
    has_negative_strides = True

    def put(self, x):
        return np.array(x)

    def get(self, x):
        return np.asarray(x)

    def setUp(self):
        self.random = np.random.default_rng(7)

    def sample(self, shape, dtype="float64"):
        dtype = np.dtype(dtype)
        if dtype.kind in "biu":
            return self.random.integers(
                0 if dtype.kind != "i" else -90, 2 if dtype.kind == "b" else 90, shape
            ).astype(dtype)
        real, imag = self.random.uniform(-1, 1, (2, *shape))
        return np.asarray(real + 1j * imag if dtype.kind == "c" else real, dtype)

    def regular(self, shape, dtype="float64"):
        """Well-conditioned matrices, whose rows need exchanging."""
        n = shape[-1]
        return (self.sample(shape, dtype) + (n + 1) * np.eye(n)[::-1]).astype(dtype)

    def definite(self, shape, dtype="float64"):
        x = self.sample(shape, dtype)
        return (x @ x.conj().swapaxes(-1, -2) + shape[-1] * np.eye(shape[-1])).astype(dtype)

    def call(self, function, *arrays, **keywords):
        """The result, of the caller's kind, of a call that must leave its arguments as they were."""
        placed = [self.put(x) for x in arrays]
        result = function(*placed, **keywords)
        self.assertIsInstance(result, type(placed[0]) if result.shape or self.xp is not np else np.generic)
        for x, before in zip(placed, arrays, strict=True):
            np.testing.assert_array_equal(self.get(x), before)
        if self.on_gpu and 0 not in result.shape:
            self.assertIn(inlay.last_report().backend, ("inlay", "cublas"))
        return self.get(result)

    def assert_close(self, got, exact, dtype=None, terms=8):
        """Within the rounding of sums of so many terms. `exact` is in double precision."""
        self.assertEqual((got.shape, got.dtype), (exact.shape, np.dtype(dtype or exact.dtype)))
        if got.dtype.kind in "biu":
            np.testing.assert_array_equal(got, exact)
            return
        bound = (
            np.finfo(got.dtype).eps
            * (1 if got.dtype == np.float16 else terms)
            * np.abs(exact).max(initial=1e-30)
        )
        np.testing.assert_allclose(got, exact, rtol=0, atol=float(bound), equal_nan=False)


def wide(x):
    return x.astype(np.result_type(x, np.float64))


class OnTorch(Place):
    device = "cpu"
    has_negative_strides = False

    @classmethod
    def setUpClass(cls):
        cls.xp = load("torch")
        if cls.on_gpu and not cls.xp.cuda.is_available():
            raise no_gpu("PyTorch sees no GPU")

    def put(self, x):
        return self.xp.from_numpy(np.array(x)).to(self.device)

    def get(self, x):
        self.assertEqual(x.device.type, self.device)
        return x.cpu().numpy()


class OnTorchGpu(OnTorch):
    device = "cuda"
    on_gpu = True


class OnCupy(Place):
    on_gpu = True

    @classmethod
    def setUpClass(cls):
        cls.xp = load("cupy")
        if not cls.xp.cuda.is_available():
            raise no_gpu("CuPy sees no GPU")

    def put(self, x):
        return self.xp.array(x)

    def get(self, x):
        return x.get()


class OnJax(Place):
    @classmethod
    def setUpClass(cls):
        cls.jax = load("jax")
        cls.jax.config.update("jax_enable_x64", True)
        cls.xp = cls.jax.numpy
        try:
            cls.device = cls.jax.devices("gpu" if cls.on_gpu else "cpu")[0]
        except RuntimeError:
            raise no_gpu("JAX sees no GPU") from None

    def put(self, x):
        return self.jax.device_put(np.array(x), self.device)

    def get(self, x):
        self.assertEqual(x.devices(), {self.device})
        return np.asarray(x)


class OnJaxGpu(OnJax):
    on_gpu = True
