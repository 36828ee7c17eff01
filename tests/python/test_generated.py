"""examples/generated_gemm.py, on the library that INLAY_MATHDX names."""

import os
import subprocess
import sys
from pathlib import Path

import harness

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/generated_gemm.py"


class OnGpu(harness.OnCupy):
    def test_the_example_succeeds(self):
        harness.load("cuda.core")
        command = [sys.executable, "-B", EXAMPLE, os.environ["INLAY_MATHDX"]]
        self.assertEqual(subprocess.check_output(command, text=True, timeout=120), "Success\n")
