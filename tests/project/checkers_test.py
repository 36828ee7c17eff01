"""The checks in this folder fail when they should."""

import os
import tempfile
import unittest
from pathlib import Path

import compile_fail
import kernel_resources
import layers


class Layers(unittest.TestCase):
    def faults(self, includer, name, *others):
        return list(layers.find_faults({includer: f"#include {name}\n", **dict.fromkeys(others, "")}))

    def test_a_layer_includes_those_above_it_only(self):
        core, tile = "include/inlay/core/a.hpp", "include/inlay/tile/b.cuh"
        self.assertEqual(self.faults(tile, '"../core/a.hpp"', core), [])
        self.assertIn("may not use", self.faults(core, '"../tile/b.cuh"', tile)[0])
        self.assertIn("may not use", self.faults(core, "<inlay/tile/b.cuh>", tile)[0])
        self.assertIn("may not use", self.faults("src/cpu/a.cpp", '"host/b.hpp"', "src/host/b.hpp")[0])

    def test_algorithms_do_not_know_the_simulator(self):
        twin = "include/inlay/sim/mma.hpp"
        self.assertEqual(self.faults("include/inlay/ptx/mma.cuh", '"../sim/mma.hpp"', twin), [])
        self.assertIn("may not use", self.faults("include/inlay/blas/a.cuh", '"../sim/mma.hpp"', twin)[0])

    def test_device_headers_include_nothing_foreign(self):
        self.assertEqual(self.faults("include/inlay/launch.cuh", "<cuda_runtime.h>"), [])
        self.assertIn("only each other", self.faults("include/inlay/core/a.hpp", "<cstdint>")[0])

    def test_a_new_folder_needs_a_place(self):
        self.assertIn("not a known layer", self.faults("src/extra/a.cpp", "<vector>")[0])


class CompileFail(unittest.TestCase):
    def faults(self, code):
        text = f"#if defined(MISUSE)\n// error: Pass a\n// square matrix.\n{code}\n#endif\n"
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "misuse.cpp")
            file.write_text(text)
            return list(compile_fail.find_faults([os.environ.get("CXX", "c++"), "-fsyntax-only", file], text))

    def test_the_sentence_passes(self):
        self.assertEqual(self.faults('static_assert(false, "Pass a square matrix.");'), [])

    def test_code_that_compiles_fails(self):
        self.assertIn("compiles", self.faults("int fine;")[0])

    def test_another_sentence_fails(self):
        self.assertIn("should fail first", self.faults('static_assert(false, "No.");')[0])

    def test_another_error_fails_though_it_quotes_the_sentence(self):
        self.assertIn("should fail first", self.faults('static_assert(typo, "Pass a square matrix.");')[0])

    def test_a_case_that_would_not_run_is_refused(self):
        for text in ["int none;\n", "#ifdef A\n// error: One.\n#endif\n#if B\n// error: Two.\n#endif\n"]:
            self.assertRaises(AssertionError, compile_fail.parse_cases, text)


@unittest.skipUnless(os.environ.get("CUDACXX"), "this build has no CUDA toolkit")
class KernelResources(unittest.TestCase):
    def log(self, body):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "kernel.cu")
            file.write_text(f"__global__ void kernel(int* x) {{ {body} }}\n")
            return kernel_resources.ptxas_log(os.environ["CUDACXX"], file, "80")

    def test_registers_are_counted(self):
        log = self.log("x[0] += x[1];")
        self.assertEqual(list(kernel_resources.find_faults(log, 32)), [])
        self.assertIn("over the ceiling", next(kernel_resources.find_faults(log, 2)))
        self.assertIn("no kernel", next(kernel_resources.find_faults(log, 32, "misspelt")))

    def test_a_stack_frame_is_seen(self):
        log = self.log("int local[64] = {}; local[x[0]] = 1; x[0] = local[x[1]];")
        self.assertIn("256 bytes", next(kernel_resources.find_faults(log)))
        self.assertEqual(list(kernel_resources.find_faults(log, allow_stack=True)), [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
