"""scripts/install-packages, on a PATH where apt, dpkg, sudo and nvidia-smi are stand-ins."""

import shutil
import tempfile
import unittest
from pathlib import Path

from common import ROOT, attempt

STAND_INS = {
    "dpkg-query": '[[ " $MISSING " == *" $3 "* ]] && exit 1; echo installed',
    "id": 'echo "$USER_ID"',
    "sudo": 'echo "[sudo]"; "$@"',
    "apt-cache": 'for name in $OFFERED; do echo "$name"; done',
    "apt-get": """
        [[ $2 == --simulate ]] || { echo "[apt-get $*]"; exit; }
        [[ " $OFFERED " == *" $4 "* ]] || exit 100
        version=${4#cuda-toolkit-}
        [[ $4 == nvidia-cuda-toolkit ]] && version=$DISTRIBUTION_CUDA
        echo "Inst $4 (${version/-/.}.1-1 stable [amd64])"
        echo "$ALSO"
    """,
    "nvidia-smi": '[[ $GPU ]] || exit 9; [[ $1 == -L ]] && echo "GPU 0: H100" || echo "CUDA Version: 12.4"',
}
TOOLKITS = "cuda-toolkit-11-8 cuda-toolkit-12-2 cuda-toolkit-12-4 cuda-toolkit-12-10 cuda-toolkit-13-0"


class InstallPackages(unittest.TestCase):
    def install(self, target="run", without=(), status=0, **machine):
        with tempfile.TemporaryDirectory() as folder:
            for name in ["bash", "env", "grep", "sed", "sort"]:
                Path(folder, name).symlink_to(shutil.which(name))
            for name in STAND_INS.keys() - without:
                Path(folder, name).write_text(f"#!/usr/bin/env bash\n{STAND_INS[name]}\n")
                Path(folder, name).chmod(0o755)
            env = {"PATH": folder, "CUDAToolkit_ROOT": folder, "USER_ID": "0", "INLAY_CUDA": ""}
            env |= dict.fromkeys(["MISSING", "GPU", "OFFERED", "ALSO"], "") | machine
            result = attempt(ROOT / "scripts/install-packages", target, env=env)
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def test_nothing_missing_is_silent(self):
        self.assertEqual(self.install("lint"), "")

    def test_names_what_is_missing_and_then_installs_only_that(self):
        lines = self.install(MISSING="cmake libfmt-dev libgtest-dev").splitlines()
        self.assertEqual(lines[0], "Installing: cmake libfmt-dev")
        self.assertRegex(lines[-1], r"^\[apt-get -qq install (--\S+ )+cmake libfmt-dev\]$")

    def test_sudo_only_when_not_root(self):
        self.assertNotIn("[sudo]", self.install(MISSING="cmake"))
        self.assertIn("[sudo]", self.install(MISSING="cmake", USER_ID="1000"))

    def test_without_sudo_it_gives_the_command(self):
        output = self.install(without=["sudo"], status=1, MISSING="cmake", USER_ID="1000")
        self.assertIn("apt-get install cmake", output)
        self.assertNotIn("[apt-get", output)

    def test_other_systems_are_left_alone(self):
        self.assertIn("nothing is installed", self.install(without=["apt-get"], MISSING="cmake"))

    def test_no_cuda_without_a_gpu_or_when_it_is_turned_off(self):
        self.assertEqual(self.install(OFFERED=TOOLKITS), "")
        self.assertEqual(self.install(OFFERED=TOOLKITS, GPU="1", INLAY_CUDA="OFF"), "")

    def test_a_gpu_gets_the_newest_toolkit_that_its_driver_runs(self):
        self.assertIn("Installing: cuda-toolkit-12-4\n", self.install(GPU="1", OFFERED=TOOLKITS))

    def test_the_distributions_toolkit_serves_if_it_is_new_enough_and_leaves_the_driver(self):
        def install(version, also=""):
            return self.install(GPU="1", OFFERED="nvidia-cuda-toolkit", DISTRIBUTION_CUDA=version, ALSO=also)

        self.assertIn("Installing: nvidia-cuda-toolkit\n", install("12.0"))
        for output in [install("11.8"), install("12.0", "Inst libnvidia-compute-535 (535.1)")]:
            self.assertIn("building for the CPU alone", output)
            self.assertNotIn("[apt-get", output)


if __name__ == "__main__":
    unittest.main(verbosity=2)
