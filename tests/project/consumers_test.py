"""Inlay as a user gets it, outside the checkout: installed and then moved, or fetched from a git URL."""

import json
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from common import ROOT, attempt, run

CMAKE = os.environ["CMAKE"]
WITH_SIM = os.environ["WITH_SIM"] == "1"
SQUARE = "8.25 11 16.5 22\n"


def hiding(*packages):
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in packages]


BARE_MACHINE = hiding("CUDAToolkit", "Boost", "OpenMP", "fmt", "CLI11", "nlohmann_json", "GTest")


class Consumer(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name).resolve()
        cls.source = shutil.copytree(Path(__file__).parent / "consumer", cls.folder / "consumer")
        # Relative paths let ccache recognise the files in the next run's folder.
        os.environ["CCACHE_BASEDIR"] = str(cls.folder)

    def configure(self, *options):
        """The command that configures the consumer in a new folder, `self.build`."""
        self.build = self.folder / self._testMethodName
        return [CMAKE, "-S", self.source, "-B", self.build, *self.origin, *options]

    def make(self, *targets):
        run(CMAKE, "--build", self.build, "--parallel", 2, "--target", *targets)

    def check_programs(self):
        self.assertEqual(run(self.build / "use_host"), SQUARE + "refused\n")
        lines = run(self.build / "use_facade").splitlines(keepends=True)
        self.assertEqual(lines[:2], [SQUARE, "0 13.5 5.5 26\n"])
        backends = [line.split("_")[0] for line in lines[2:]]
        self.assertIn(backends, (["host"] * 3, ["inlay", "cublas", "cublas"]))
        if WITH_SIM:
            self.assertEqual(run(self.build / "use_sim"), SQUARE * 2)

    def check_device_headers_need_nothing_else(self):
        run(*self.configure(*BARE_MACHINE))
        self.make("use_views")
        self.assertEqual(run(self.build / "use_views"), "1.5 3 2 4\n")

    def multiply(self, program, *options):
        """The report of `inlay gemm` on the shipped example."""
        a, b = (ROOT / "examples/data" / name for name in ("a.npy", "b.npy"))
        output = self.folder / f"{program.name}.npy"
        report = run(program, "gemm", a, b, "-o", output, "--json", *options, cwd=self.folder)
        self.assertTrue(output.read_bytes().startswith(b"\x93NUMPY"))
        return json.loads(report)


class Installed(Consumer):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(CMAKE, "--install", os.environ["BUILD"], "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved prefix")
        cls.library = next(cls.prefix.glob("lib*/**/libinlay.so"))
        cls.origin = [f"-DCMAKE_PREFIX_PATH={cls.prefix}"]

    def test_every_target(self):
        with_nvcc = bool(os.environ["CUDACXX"])
        run(*self.configure(f"-DWITH_NVCC={with_nvcc}", "-DCMAKE_CUDA_ARCHITECTURES=80"))
        self.make("all")
        self.check_programs()
        if with_nvcc:
            report = run(self.build / "use_mathdx", env={"INLAY_CACHE_DIR": str(self.folder / "cache")})
            self.assertRegex(report, r"^COMMONDX_SUCCESS [1-9]")

    def test_device_headers_need_nothing_else(self):
        self.check_device_headers_need_nothing_else()

    def test_a_component_that_cannot_be_had_is_named(self):
        result = attempt(*self.configure("-DCOMPONENTS=sim", *hiding("Boost")))
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("inlay::sim", result.stdout)

    def test_the_command_line_under_each_name(self):
        for name in ("inlay", "cutlass", "cute"):
            self.assertEqual((self.prefix / "bin" / name).resolve(), self.prefix / "bin/inlay")
            self.assertEqual(self.multiply(self.prefix / "bin" / name, "--backend=cpu")["backend"], "cpu")
            self.assertIn("8 cases passed", run(self.prefix / "bin" / name, "check", 4, "--backend=cpu"))

    @unittest.skipUnless(os.environ["LUA"], "this build has no Lua modules, or there is no lua5.4")
    def test_the_lua_modules(self):
        script = 'require "cutlass"; print(cutlass_check(4).passed, require("inlay").gemm({1.5, 2}, {3, 4}))'
        env = {"LUA_CPATH_5_4": f"{self.library.parent}/lua/5.4/?.so"}
        self.assertEqual(run(os.environ["LUA"], "-e", script, env=env), "8\t12.5\n")

    def test_nothing_points_back_at_the_checkout(self):
        texts = [file.read_text() for file in self.prefix.rglob("*.cmake")]
        binaries = [*self.prefix.rglob("*.so"), self.prefix / "bin/inlay"]
        texts += [run("readelf", "--dynamic", file) for file in binaries]
        for text in texts:
            self.assertNotIn(f"{ROOT}/", text)
            self.assertNotIn(os.environ["BUILD"], text)

    def test_no_cuda_library_is_linked(self):
        for file in (self.library, self.prefix / "bin/inlay"):
            needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", file))
            self.assertIn("libc.so.6", needed)
            self.assertEqual([name for name in needed if re.match("lib(cu|nv|fmt)", name)], [])

    def test_the_library_exports_only_its_own_names(self):
        symbols = run("nm", "--dynamic", "--defined-only", "--demangle", self.library).splitlines()
        self.assertTrue(any("inlay::detail::gemm(" in symbol for symbol in symbols))
        self.assertEqual([symbol for symbol in symbols if "inlay::" not in symbol or "::cpu::" in symbol], [])


class Fetched(Consumer):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # The working tree as it stands, whether or not it is a git checkout.
        repository = cls.folder / "repository"
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        env = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_DIR": f"{repository}/.git", "GIT_WORK_TREE": str(ROOT)}
        run("git", "init", "--initial-branch=main", repository)
        run(*git, "add", "CMakeLists.txt", "LICENSE", "cmake", "include", "src", cwd=ROOT, env=env)
        run(*git, "commit", "--message=Snapshot", cwd=ROOT, env=env)
        cls.origin = [f"-DINLAY_URL={repository.as_uri()}"]

    def test_every_target_without_a_cuda_toolkit(self):
        quick = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0"]
        log = run(*self.configure(*hiding("CUDAToolkit"), *quick, "-DINLAY_WARNINGS_AS_ERRORS=ON"))
        self.assertIn("INLAY_CUDA is off", log)
        self.make("all", "inlay")
        self.check_programs()
        self.assertEqual(
            self.multiply(next(self.build.glob("_deps/inlay-build/**/cli/inlay")))["backend"], "cpu"
        )

    def test_device_headers_need_nothing_else(self):
        self.check_device_headers_need_nothing_else()


if __name__ == "__main__":
    unittest.main(verbosity=2)
