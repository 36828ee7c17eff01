"""PyTorch's tensors, on the CPU and on a GPU."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
import inlay
import numpy as np
from products import Products
from solvers import Solvers, solution

BUSY_CYCLES = 400_000_000  # a fifth of a second or more


class Tensors(Products, Solvers):
    def test_gradients_are_refused(self):
        torch = self.xp
        a = self.put(self.definite((3, 3)))
        learning = torch.nn.Parameter(a.clone())
        for call in (
            lambda x: inlay.matmul(a, x),
            lambda x: inlay.linear(a, a, x[0]),
            lambda x: inlay.solve(x, a),
            lambda x: inlay.solve_triangular(a, x),
            inlay.cholesky,
            inlay.inv,
        ):
            self.assertRaisesRegex(TypeError, "requires gradients", call, learning)
            with torch.autograd.forward_ad.dual_level():
                self.assertRaisesRegex(TypeError, "tangent", call, torch.autograd.forward_ad.make_dual(a, a))
            self.assertIs(type(call(torch.nn.Parameter(a, requires_grad=False))), torch.Tensor)

    def test_lazy_conjugates_and_negatives(self):
        a = self.sample((4, 4), "complex128")
        x = self.put(a)
        self.assertTrue(x.mH.is_conj() and x.conj().imag.is_neg())
        self.assert_close(self.get(inlay.matmul(x.mH, x)), a.conj().T @ a)
        self.assert_close(self.get(inlay.matmul(x.conj().imag, x.real)), -a.imag @ a.real)

    def test_bfloat16(self):
        torch = self.xp
        ones = self.put(np.ones((2, 512), "float32")).bfloat16()
        result = inlay.matmul(ones, ones.T)
        self.assertEqual((result.dtype, result.tolist()), (torch.bfloat16, [[512, 512], [512, 512]]))
        self.assertEqual(inlay.linear(ones, ones.half()).dtype, torch.float32)
        self.assertEqual(inlay.inv(ones[:1, :1]).dtype, torch.float32)

    def test_tensors_without_plain_memory_are_refused(self):
        torch = self.xp
        a = self.put(np.eye(3, dtype="float32"))
        for x in (a.to_sparse(), a.to("meta"), a.to(torch.float8_e4m3fn)):
            self.assertRaisesRegex(TypeError, "^a holds torch.float", inlay.inv, x)
        self.assertRaises(TypeError, torch.vmap(inlay.inv), a[None])
        with torch._subclasses.FakeTensorMode():
            self.assertRaisesRegex(TypeError, "FakeTensor", inlay.inv, torch.eye(3))
        self.assertRaisesRegex(TypeError, "a is for PyTorch and b for NumPy", inlay.matmul, a, np.eye(3))

    def test_a_version_without_dlpacks_c_functions(self):
        script = (
            "import torch, unittest; del torch.Tensor.__dlpack_c_exchange_api__; "
            f"unittest.main('test_torch', argv=['', '{type(self).__name__}', '-k', 'views', '-k', 'lazy', "
            "'-k', 'gradients', '-k', 'current_stream'])"
        )
        if not hasattr(self.xp.Tensor, "__dlpack_c_exchange_api__"):
            self.skipTest("this is one")
        subprocess.run([sys.executable, "-B", "-c", script], cwd=Path(__file__).parent, check=True)


class OnCpu(Tensors, harness.OnTorch):
    pass


class OnGpu(Tensors, harness.OnTorchGpu):
    def test_the_manuals_first_example(self):
        manual = (Path(__file__).resolve().parents[2] / "docs/python.md").read_text()
        names = {}
        exec(manual.split("```python\n")[1].split("```")[0], names)
        self.assertLess((names["a"] @ names["x"] - names["b"]).abs().max().item(), 1e-5)

    def calls(self):
        """Each function of a batch of matrices, as Inlay and NumPy have it. None waits."""
        return [
            (lambda x: inlay.matmul(x, x), lambda a: a @ a),
            (lambda x: inlay.linear(x, x[0], x[0, 0]), lambda a: a @ a[0].T + a[0, 0]),
            (lambda x: inlay.solve(x, x[0, 0], check=False), lambda a: solution(a, a[0, 0])),
            (lambda x: inlay.solve_triangular(x, x, check=False), lambda a: solution(np.triu(a), a)),
            (lambda x: inlay.cholesky(x, check=False), np.linalg.cholesky),
            (lambda x: inlay.inv(x, check=False), np.linalg.inv),
        ]

    def test_work_goes_into_the_current_stream_without_waiting(self):
        torch, a = self.xp, self.definite((100, 6, 6))
        stream = torch.cuda.Stream()
        for ours, exact in self.calls():
            with torch.cuda.stream(stream):
                source = self.put(a)
                x = torch.zeros_like(source)
                ours(x.copy_(source))  # loading a kernel may wait
                x.zero_()
                stream.synchronize()
                torch.cuda._sleep(BUSY_CYCLES)
                result = ours(x.copy_(source))
                self.assertFalse(stream.query())
                self.assert_close(self.get(result), exact(a), terms=32)

    def test_a_warm_call_can_be_captured(self):
        torch = self.xp
        for ours, exact in self.calls():
            x = self.put(self.definite((100, 6, 6)))
            ours(x)
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                self.assertRaisesRegex(RuntimeError, "check=False", inlay.inv, x)
                result = ours(x)
            a = self.definite((100, 6, 6))
            x.copy_(self.put(a))
            graph.replay()
            self.assert_close(self.get(result), exact(a), terms=32)

    def test_threads_use_their_own_streams(self):
        def work(a):
            with self.xp.cuda.stream(self.xp.cuda.Stream()):
                x = self.put(a)
                return [self.get(inlay.matmul(inlay.inv(x, check=False), x)) for _ in range(20)]

        with ThreadPoolExecutor(8) as pool:
            for results in pool.map(work, [self.definite((5000, 6, 6)) for _ in range(8)]):
                self.assert_close(np.array(results), np.broadcast_to(np.eye(6), (20, 5000, 6, 6)), terms=32)

    def test_a_product_allocates_only_its_result(self):
        torch = self.xp
        a = self.put(self.sample((1024, 2048)))[:, ::2]
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        inlay.matmul(a.T, a[0])
        self.assertEqual(torch.cuda.max_memory_allocated() - before, 8 * 1024)

    def test_more_matrices_than_are_factored_at_a_time(self):
        torch = self.xp
        a = torch.rand(600_001, 16, 16, dtype=torch.float64, device="cuda") + 16 * torch.eye(
            16, device="cuda"
        )
        x = torch.rand(600_001, 16, 1, dtype=torch.float64, device="cuda")
        self.assertLess(float((inlay.solve(a, a @ x) - x).abs().max()), 1e-13)

    def test_a_copy_of_more_than_2_to_the_31_elements(self):
        torch = self.xp
        if torch.cuda.mem_get_info()[0] < 16 << 30:
            self.skipTest("it needs 16 GiB")
        a = self.definite((16, 16), "float32")
        factors = inlay.cholesky(self.put(a).expand(2**23 + 5, 16, 16))
        self.assert_close(self.get(factors[-1]), np.linalg.cholesky(harness.wide(a)), "float32")
        self.assertTrue(torch.equal(factors, factors[-1].expand_as(factors)))
        del factors
        torch.cuda.empty_cache()

    def test_mantissa_bits_allow_emulation(self):
        a = self.put(self.sample((2048, 2048), "float32"))
        result = inlay.matmul(a, a, mantissa_bits=23)
        self.assertEqual(inlay.last_report().is_emulated, self.xp.cuda.get_device_capability() == (9, 0))
        self.assert_close(self.get(result), self.get(a.double() @ a.double()), "float32", terms=64)

    def test_devices_must_agree(self):
        a = self.put(np.eye(3))
        self.assertRaisesRegex(ValueError, "a is on GPU 0 and b is in host memory", inlay.matmul, a, a.cpu())
        self.assertTrue(self.xp.equal(inlay.inv(a.cpu().pin_memory()), a.cpu()))
