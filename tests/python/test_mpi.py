"""examples/mpi_solve.py on two ranks."""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import harness

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/mpi_solve.py"
# Open MPI otherwise refuses root, and more ranks than cores.
PERMISSIONS = [
    "OMPI_ALLOW_RUN_AS_ROOT",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
    "OMPI_MCA_rmaps_base_oversubscribe",
]


def run_example(*arguments):
    harness.load("mpi4py")
    if not shutil.which("mpiexec"):
        raise unittest.SkipTest("there is no mpiexec")
    command = ["mpiexec", "-n", "2", sys.executable, "-B", "-m", "mpi4py", EXAMPLE, *arguments]
    env = {
        **os.environ,
        **dict.fromkeys(PERMISSIONS, "1"),
        "OMPI_MCA_btl": "self,vader",
        "OMP_NUM_THREADS": "1",
    }
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout


def report(backend):
    ranks = (
        f"Rank 0 solved 501 systems on the {backend} backend.\nRank 1 solved 500 systems on the {backend} "
    )
    return ranks + r"backend.\nThe largest residual is \d\.\de-1[56]"


class OnCpu(unittest.TestCase):
    def test_uneven_shares(self):
        self.assertRegex(run_example("--cpu", "--count=1001"), report("cpu"))


class OnGpu(harness.OnCupy):
    def test_uneven_shares(self):
        self.assertRegex(run_example("--count=1001"), report("inlay"))
