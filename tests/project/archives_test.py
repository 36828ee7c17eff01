"""What CPack and a wheel hold, from the build as it stands: each runs the main job outside the checkout."""

import os
import shutil
import tarfile
import unittest
from pathlib import Path

from common import run
from consumers_test import CMAKE, Consumer

BUILD = Path(os.environ["BUILD"])


class Archives(Consumer):
    def pack(self, generator, pattern):
        mask = os.umask(0o077)
        self.addCleanup(os.umask, mask)
        run(os.environ["CPACK"], "-G", generator, "-B", self.folder / generator, cwd=BUILD)
        (archive,) = (self.folder / generator).glob(pattern)
        return archive

    def check_tree(self, prefix):
        for name in ("inlay", "cutlass", "cute"):
            self.assertEqual(self.multiply(prefix / "bin" / name, "--backend=cpu")["backend"], "cpu")
        for pattern in (
            "include/inlay/inlay.cuh",
            "lib*/**/libinlay.so",
            "lib*/**/inlay-config.cmake",
            "**/LICENSE",
        ):
            self.assertTrue(next(prefix.glob(pattern)).is_file())
        self.assertEqual([path for path in prefix.rglob("*") if not path.stat().st_mode & 0o004], [])

    def test_the_tarball_works_wherever_it_is_unpacked(self):
        archive = self.pack("TGZ", "inlay-*.tar.gz")
        with tarfile.open(archive) as contents:
            (top,) = {name.split("/")[0] for name in contents.getnames()}
        run("tar", "-xpf", archive, cwd=self.folder)
        self.check_tree((self.folder / top).rename(self.folder / "some where"))

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "it needs dpkg-dev")
    def test_the_deb_installs_under_usr_and_depends_on_no_cuda(self):
        archive = self.pack("DEB", "inlay_*.deb")
        needs = run("dpkg-deb", "--field", archive, "Depends")
        self.assertIn("libstdc++", needs)
        self.assertNotRegex(needs, "cuda|nvidia|-dev")
        run("dpkg-deb", "--extract", archive, self.folder / "root")
        self.assertEqual(os.listdir(self.folder / "root"), ["usr"])
        self.check_tree(self.folder / "root/usr")

    @unittest.skipUnless(os.environ["PYTHON"], "it needs the Python package")
    def test_the_files_of_a_wheel(self):
        site = self.folder / "site"
        run(CMAKE, "--install", BUILD, "--component", "python", "--prefix", site)
        self.assertEqual(os.listdir(site), ["inlay"])
        self.assertEqual([path for path in site.rglob("*") if path.is_symlink()], [])
        for name in ("py.typed", "_core.pyi", "include/inlay/inlay.cuh"):
            self.assertTrue((site / "inlay" / name).is_file(), name)
        script = "import inlay; print(inlay.matmul([1.5, 2], [3, 4]), inlay.get_include())"
        self.assertEqual(run(os.environ["PYTHON"], "-c", script, cwd=site), f"12.5 {site}/inlay/include\n")


if __name__ == "__main__":
    unittest.main(verbosity=2)
