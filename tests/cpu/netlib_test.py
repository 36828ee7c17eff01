"""Netlib's level-3 BLAS testers, with their GEMM calls sent to Inlay. INLAY_BLAS_SHIM names the shim."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

TESTER = next(Path("/usr/lib").glob("*/blas/xblat3s"), None)


@unittest.skipIf(TESTER is None, "libblas-test is not installed")
class Netlib(unittest.TestCase):
    def run_tester(self, letter, sizes=None, **environment):
        """The summary and the shim's output, on the package's own settings with GEMM alone turned on."""
        settings = TESTER.with_name(f"{letter}blat3.in").read_text()
        settings = re.sub(r"(?m)^(?!.GEMM)(\w+ +)T PUT", r"\1F PUT", settings)
        if sizes:
            lines = f"{len(sizes)}\n{' '.join(map(str, sizes))}"
            settings, replaced = re.subn(r"(?m)^.*NUMBER OF VALUES OF N\n.*$", lines, settings)
            self.assertEqual(replaced, 1)
        # LD_PRELOAD cannot hold a path with a space in it, but the search path can.
        shim = Path(os.environ["INLAY_BLAS_SHIM"])
        environment |= {"LD_PRELOAD": shim.name, "LD_LIBRARY_PATH": str(shim.parent)}
        with tempfile.TemporaryDirectory() as folder:
            run = subprocess.run(
                [TESTER.with_name(f"xblat3{letter}")],
                input=settings,
                cwd=folder,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1", **environment},
                capture_output=True,
                text=True,
            )
            self.assertEqual(run.returncode, 0, run.stderr)
            return Path(folder, f"{letter}blat3.out").read_text(), run.stdout

    def assert_passes(self, sizes, caps):
        for letter in "sdcz":
            for isa in caps:
                with self.subTest(letter=letter, isa=isa):
                    summary, output = self.run_tester(letter, sizes, INLAY_CPU_ISA=isa)
                    self.assertRegex(summary, rf"{letter.upper()}GEMM +PASSED THE TESTS OF ERROR-EXITS")
                    passed = re.search(r"GEMM +PASSED THE COMPUTATIONAL TESTS \( *(\d+) CALLS\)", summary)
                    self.assertTrue(passed, summary)
                    self.assertIn(f"Inlay computed {passed[1]} products", output)

    def test_the_packages_own_sizes(self):
        self.assert_passes(None, ["portable", "avx2", "avx512"])

    def test_the_largest_size_that_the_testers_take(self):
        self.assert_passes([17, 65], ["avx2", "avx512"])

    def test_a_spoilt_result_fails(self):
        summary, _ = self.run_tester("s", INLAY_SHIM_SPOILS="1")
        self.assertRegex(summary, "SGEMM +FAILED ON CALL")
