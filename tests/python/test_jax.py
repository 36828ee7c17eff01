"""JAX's arrays, on the CPU and on a GPU."""

import harness
import inlay
import numpy as np
from products import Products
from solvers import Solvers


class Arrays(Products, Solvers):
    def test_tracers_are_refused(self):
        jax, a = self.jax, self.put(np.eye(3))
        for transform in (jax.jit, jax.grad, jax.vmap):
            transformed = transform(lambda x: inlay.inv(x).sum())
            self.assertRaisesRegex(TypeError, "a is being traced", transformed, a)
        self.assert_close(self.get(jax.jit(lambda x: x + inlay.inv(a))(a)), 2 * np.eye(3))

    def test_without_64_bit_types(self):
        self.addCleanup(self.jax.config.update, "jax_enable_x64", True)
        self.jax.config.update("jax_enable_x64", False)
        a, b = np.array([[2, 1], [1, 1]], "int32"), np.array([3, 2], "float32")
        self.assert_close(self.call(inlay.solve, a, b), np.ones(2), "float32")
        self.assert_close(self.call(inlay.matmul, b, a), np.array([8.0, 5.0]), "float32")

    def test_results_share_no_memory(self):
        for shape in ((3,), (3, 3)):
            vectors = [self.put(np.full(shape, value, "float64")) for value in range(4)]
            results = [inlay.matmul(x, x) for x in vectors]
            self.assertEqual([float(x.max()) for x in results], [0, 3, 12, 27])
            self.assertFalse(self.xp.zeros(shape[1:] * 2, "float64", device=self.device).any())

    def test_an_input_that_is_still_being_computed(self):
        a = self.sample((300, 300)) / 20
        x = self.put(a)
        for _ in range(20):
            x, a = x @ x + 1e-4, a @ a + 1e-4
        self.assert_close(self.get(inlay.matmul(x, x) + 0), a @ a, terms=1000)


class OnCpu(Arrays, harness.OnJax):
    pass


class OnGpu(Arrays, harness.OnJaxGpu):
    pass
