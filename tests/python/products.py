"""What matmul and linear do with the arrays of every library, judged by NumPy."""

import math

import inlay
import numpy as np
from harness import wide

SHAPES = [
    ((5, 3), (3, 4)),
    ((3,), (3,)),
    ((3,), (3, 4)),
    ((5, 3), (3,)),
    ((3,), (7, 3, 4)),
    ((7, 5, 3), (3,)),
    ((7, 5, 3), (3, 4)),
    ((5, 3), (7, 3, 4)),
    ((2, 7, 5, 3), (2, 7, 3, 4)),
    ((2, 1, 5, 3), (7, 3, 4)),
    ((7, 1, 5, 3), (2, 3, 4)),
    ((2, 1, 3, 5, 3), (7, 1, 3, 4)),
    ((70, 90), (90, 110)),
    ((5, 0), (0, 4)),
    ((2, 5, 0), (2, 0, 4)),
    ((0, 3), (3, 4)),
    ((0, 5, 3), (3, 4)),
    ((2, 0, 5, 3), (1, 3, 4)),
    ((5, 3), (3, 0)),
]
ACTIVATIONS = {
    None: lambda v: v,
    "relu": lambda v: np.maximum(v, 0),
    "gelu": lambda v: v * (1 + np.vectorize(math.erf)(v / math.sqrt(2))) / 2,
    "gelu_tanh": lambda v: v * (1 + np.tanh(math.sqrt(2 / math.pi) * (v + 0.044715 * v**3))) / 2,
    "silu": lambda v: v / (1 + np.exp(-v)),
}


class Products:
    def test_matmul_shapes(self):
        for left, right in SHAPES:
            with self.subTest(left=left, right=right):
                a, b = self.sample(left), self.sample(right)
                self.assert_close(self.call(inlay.matmul, a, b), np.asarray(a @ b), terms=32)

    def test_matmul_dtypes(self):
        pairs = [
            (name, name)
            for name in ("bool", "int8", "uint8", "int32", "int64", "float16", "float32", "complex64")
        ]
        pairs += [
            ("int8", "uint8"),
            ("int32", "float32"),
            ("float16", "float32"),
            ("float64", "complex64"),
            ("bool", "int16"),
        ]
        for left, right in pairs:
            with self.subTest(left=left, right=right):
                a, b = self.sample((7, 5, 3), left), self.sample((7, 3, 4), right)
                dtype = np.result_type(a, b)
                exact = a @ b if dtype.kind in "biu" else wide(a) @ wide(b)
                self.assert_close(self.call(inlay.matmul, a, b), exact, dtype)

    def test_many_true_terms_are_true(self):
        self.assertTrue(self.call(inlay.matmul, np.ones((2, 256), bool), np.ones((256, 2), bool)).all())

    def test_matmul_of_views(self):
        views = {
            "transposed": lambda xp, x: x.swapaxes(-1, -2),
            "batch axes exchanged": lambda xp, x: x.swapaxes(0, 1),
            "batch innermost": lambda xp, x: x.swapaxes(0, 3),
            "every other matrix": lambda xp, x: x[::2, 1::2],
            "a column": lambda xp, x: x[1, 2, :, 3],
            "a corner": lambda xp, x: x[..., 1:, 1:],
            "repeated": lambda xp, x: xp.broadcast_to(x[0, 0, 0], (3, 4, 4)),
        }
        if self.has_negative_strides:
            views["reversed"] = lambda xp, x: x[::-1, :, ::-1, ::-1]
        a, b = self.sample((4, 4, 4, 4)), self.sample((4, 4, 4, 4))
        for name, view in views.items():
            with self.subTest(name):
                result = inlay.matmul(view(self.xp, self.put(a)), view(self.xp, self.put(b)))
                self.assert_close(self.get(result), np.asarray(view(np, a) @ view(np, b)))

    def test_float32_stays_float32_unless_precision_says_otherwise(self):
        a, one = np.full((1, 1), 1024.5, "float32"), np.ones((1, 1), "float32")
        self.assertEqual(self.call(inlay.matmul, a, one), 1024.5)
        backend = "inlay" if self.on_gpu else "cpu"
        self.assertEqual(self.call(inlay.matmul, a, one, precision="bf16", backend=backend), 1024)
        self.assertEqual(self.call(inlay.linear, a, one, precision="bf16", backend=backend), 1024)

    def test_matmul_refuses_shapes_and_options(self):
        a = self.put(self.sample((2, 5, 3)))
        for shape, keywords, message in [
            ((4, 2), {}, r"\(2, 5, 3\) by \(4, 2\): the inner dimensions 3 and 4 differ"),
            ((3, 3, 2), {}, "batch dimensions 2 and 3 differ"),
            ((), {}, "B is a scalar"),
            ((3,), {"precision": "tf32"}, "is for float32 and complex64, and this product is in float64"),
            ((3,), {"precision": "high"}, "precision is 'high'"),
            ((3,), {"backend": "gpu"}, "backend is 'gpu'"),
            ((3,), {"mantissa_bits": 60}, "60 mantissa bits"),
            ((3,), {"mantissa_bits": -1}, "cannot be negative"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(ValueError, message):
                inlay.matmul(a, self.put(self.sample(shape)), **keywords)

    def test_linear_activations(self):
        x, weight, bias = (self.sample(shape, "float32") for shape in ((2, 7, 5), (6, 5), (6,)))
        for name, function in ACTIVATIONS.items():
            with self.subTest(name):
                exact = function(wide(x) @ wide(weight).T + bias)
                self.assert_close(self.call(inlay.linear, x, weight, bias, activation=name), exact, "float32")

    def test_linear_shapes_and_dtypes(self):
        for shape, outputs in [((5,), 6), ((5,), 1), ((7, 0), 6), ((0, 5), 6), ((7, 5), 0)]:
            with self.subTest(shape=shape, outputs=outputs):
                x, weight, bias = (
                    self.sample(shape),
                    self.sample((outputs, shape[-1])),
                    self.sample((outputs,)),
                )
                self.assert_close(self.call(inlay.linear, x, weight, bias), x @ weight.T + bias)
        x, weight = self.sample((7, 5), "int8"), self.sample((6, 5), "int8")
        self.assert_close(self.call(inlay.linear, x, weight), wide(x) @ weight.T)

    def test_linear_of_views(self):
        x, weight, bias = self.sample((7, 2, 5)), self.sample((5, 6)), self.sample((12,))
        result = inlay.linear(
            self.put(x).swapaxes(0, 1), self.put(weight).swapaxes(0, 1), self.put(bias)[1::2]
        )
        self.assert_close(self.get(result), x.swapaxes(0, 1) @ weight + bias[1::2])

    def test_linear_refuses(self):
        for shapes, message in [
            (((7, 5), (5, 6)), r"x is \(7, 5\) and weight is \(5, 6\)"),
            (((), (6, 5)), r"x is \(\)"),
            (((7, 5), (5,)), r"weight is \(5,\)"),
            (((7, 5), (6, 5), (7,)), r"bias is \(7,\), but must be \(6,\)"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(ValueError, message):
                inlay.linear(*(self.put(self.sample(shape)) for shape in shapes))
        x = self.put(self.sample((2, 2), "complex64"))
        self.assertRaisesRegex(TypeError, "linear takes no complex", inlay.linear, x, x)
        self.assertRaisesRegex(ValueError, "activation is 'tanh'", inlay.linear, x, x, activation="tanh")
