"""The commands on random matrices, and the settings file."""

import json
import os
import resource
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from harness import NO_GPU, Case

PRECISIONS = ("fp32", "tf32", "fp16", "bf16")
# Around the relative error that each precision's rounding makes.
ERRORS = {"fp32": (1e-8, 1e-6), "tf32": (1e-4, 1e-3), "fp16": (1e-4, 1e-3), "bf16": (1e-3, 1e-2)}


class Reports(Case):
    def report(self, *words: str, env: dict[str, str] = NO_GPU) -> Any:
        return json.loads(self.succeeded(self.inlay(*words, "--json", env=env)).stdout)


class RandomMatrices(Reports):
    def test_gemm_takes_three_sizes_or_none(self) -> None:
        report = self.report("gemm", "33", "010", "7")
        self.assertEqual([report[key] for key in ("ok", "m", "n", "k", "compared")], [True, 33, 10, 7, 330])
        self.assertRegex(report["detail"], r"^host_fp32 \(.+\)$")
        self.assertEqual(report["relative_error"], self.report("gemm", "33", "10", "7")["relative_error"])
        self.assertRegex(
            self.succeeded(self.inlay("gemm", env=NO_GPU)).stdout.decode(),
            r"\Ashape +M 512, N 512, K 512\nprecision +fp32\ndetail +host_fp32 .*\n(.*\n){2}error .*passed\n",
        )
        self.assertEqual(self.report("gemm", "0", "3", "3")["compared"], 0)
        self.assertEqual(self.report("gemm", "3", "3", "0")["compared"], 9)
        self.assertEqual(self.names(), set())

    def test_files_may_have_numbers_as_names(self) -> None:
        with open(self.folder / "2", "wb") as file:
            np.save(file, np.full((1, 1), 3.0))
        self.succeeded(self.inlay("gemm", "2", "2", "-o", "c.npy", env=NO_GPU))
        self.assertEqual(self.load().tolist(), [[9]])

    def test_bad_sizes_are_named(self) -> None:
        for line, phrase in [
            ("gemm 4 4", "three sizes"),
            ("gemm 4 4 4 4", "three sizes"),
            ("gemm -4 4 4", "M: '-4'"),
            ("gemm 4 4.5 4", "N: '4.5'"),
            ("gemm 4 4 four", "K: 'four'"),
            ("gemm four 4 4", "M: 'four'"),
            ("gemm 4 4 99999999999999999999", "from 0 to 2147483647"),
            ("gemm 4 4 4 -o c.npy", "--output: it is for two files"),
            ("gemm --mantissa-bits 23", "--mantissa-bits: it is for two files"),
            ("check 0", "size: '0'"),
            ("check 8 8", "unexpected argument '8'"),
            ("bench 8 0", "repeats: '0'"),
            ("bench --json 8 3", "put the size before it"),
            ("bench 8 --suite host", "--size"),
        ]:
            with self.subTest(line):
                self.assert_refused(self.inlay(*line.split()), phrase, code=2)
        for line in ("gemm 9000000 9000000 1", "check 2147483647", "bench 9000000"):
            self.assert_refused(self.inlay(*line.split(), env=NO_GPU), "out of memory", "GiB")

    def test_a_named_backend_does_not_fall_back(self) -> None:
        for command in ("gemm", "bench", "check 8"):
            run = self.inlay(*command.split(), "--backend", "cublas", env=NO_GPU)
            self.assert_refused(run, "cublas backend cannot run")
        self.assertEqual(self.report("gemm", "1", "1", "1", "--backend", "cpu")["detail"], "host_fp32")

    def test_bench_times_its_repeats(self) -> None:
        report = self.report("bench", "24", "3", "--precision", "bf16")
        self.assertEqual([report[key] for key in ("ok", "k", "repeats", "precision")], [True, 24, 3, "bf16"])
        self.assertTrue(0 < report["best_ms"] <= report["ms"])
        self.assertAlmostEqual(report["gflops"] * report["ms"], 2 * 24**3 / 1e6)
        run = self.succeeded(self.inlay("bench", "24", "--json", "out.json", env=NO_GPU))
        self.assertIn(b"the median of 10", run.stdout)
        self.assertEqual(list(json.loads((self.folder / "out.json").read_text())), list(report))
        self.assertFalse(json.loads(self.inlay("bench", "0", "--json").stdout)["ok"])

    def test_check_takes_each_precision(self) -> None:
        report = self.report("check", "33")
        self.assertEqual((report["ok"], report["passed"], report["failed"]), (True, 8, 0))
        cases = [(op, precision) for op in ("gemm", "linear") for precision in PRECISIONS]
        self.assertEqual([(row["op"], row["precision"]) for row in report["rows"]], cases)
        for row in report["rows"]:
            least, most = ERRORS[row["precision"]]
            self.assertTrue(least < row["relative_error"] < most, row)
        text = self.succeeded(self.inlay("check", "9", "--precision", "tf32", env=NO_GPU)).stdout.decode()
        self.assertRegex(text, r"\ngemm +tf32 .* passed +host_tf32.*\nlinear +tf32 .*\n\n2 cases passed")


class OnGpu(Reports):
    def test_cublas_is_the_default_and_our_kernels_can_be_named(self) -> None:
        for backend, words in [("cublas", ()), ("inlay", ("--backend", "inlay"))]:
            self.require_backend(backend)
            for row in self.report("check", "300", *words, env={})["rows"]:
                self.assertRegex(row["detail"], f"^{backend}_({row['precision']}$|fp32 .*needs sm_80)")
            self.assertTrue(self.report("gemm", "5000", "3001", "2999", *words, env={})["ok"])

    def test_the_cpu_takes_over_from_a_missing_cublas(self) -> None:
        self.require_backend("cublas")
        report = self.report("gemm", env={"INLAY_CUBLAS_LIBRARY": os.devnull})
        self.assertRegex(report["detail"], "^host_fp32 .*no cuBLAS")


class Settings(Reports):
    def setUp(self) -> None:
        super().setUp()
        self.file = self.folder / "config/inlay/settings.json"

    def write(self, contents: bytes) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.write_bytes(contents)

    def test_the_precision_persists(self) -> None:
        self.assertEqual(self.report("status")["precision"], "fp32")
        for precision in reversed(PRECISIONS):
            self.succeeded(self.inlay("SET", "Precision", precision.upper()))
            self.assertEqual(json.loads(self.file.read_text()), {"version": 1, "precision": precision})
            report = self.report("gemm", "9", "9", "9")
            least, most = ERRORS[precision]
            self.assertTrue(report["precision"] == precision and least < report["relative_error"] < most)
        self.assertEqual(self.report("set", "precision", "tf32")["path"], str(self.file))
        self.assertEqual(self.report("bench", "4")["precision"], "tf32")
        self.assertEqual(self.report("bench", "4", "--precision", "fp32")["precision"], "fp32")
        self.assertRegex(self.inlay("status", env=NO_GPU).stdout.decode(), "\nprecision tf32 ")

    def test_files_are_never_multiplied_in_it(self) -> None:
        self.save(np.float32([[1024.5]]), np.float32([[1]]))
        for contents in (b'{"version": 1, "precision": "bf16"}', b"damaged"):
            self.write(contents)
            self.assertEqual(self.report("gemm", "a.npy", "b.npy", "-o", "c.npy")["precision"], "native")
            self.assertEqual(self.load().tolist(), [[1024.5]])

    def test_as_editors_save_it(self) -> None:
        self.write(b'\xef\xbb\xbf{\r\n\t"Precision": "BF16", // mine\r\n\t"VERSION": 1\r\n}\r\n')
        self.assertEqual(self.report("status")["precision"], "bf16")

    def test_a_damaged_file_is_named_and_can_be_replaced(self) -> None:
        for contents, phrase in [
            (b"", "is empty"),
            (b'{"version": 1, "precision": "tf', "line 1, column 32"),
            (b'{"version": 1,\n"precision": "tf32",}', "line 2"),
            (b"[1]", "not a JSON object"),
            (b'{"version": 1, "precision": "tf32"}\0more', "NUL"),
            (b'{"version": 2, "version": 1, "precision": "tf32"}', "twice"),
            (b'{"version": "1", "precision": "tf32"}', '"version" is "1"'),
            ('{"version": 1, "precision": "tf32"}'.encode("utf-16"), "UTF-8"),
            (b"[" * 5000, "longer than 4096"),
            (b'{"precision": "tf32"}', '"version"'),
            (b'{"version": 1}', "is missing"),
            (b'{"version": 1, "precision": "fp8"}', '"fp8", not one of fp32|tf32|fp16|bf16'),
            (b'{"version": 1, "precision": "fp32", "PRECISION": "bf16"}', "twice"),
        ]:
            with self.subTest(phrase):
                self.write(contents)
                self.assert_refused(self.inlay("gemm"), str(self.file), phrase, "set precision fp32")
        status = self.report("status")
        self.assertIsNone(status["precision"])
        self.assertIn(str(self.file), status["settings_error"])
        self.assertTrue(self.report("gemm", "1", "1", "1", "--precision", "fp32")["ok"])
        self.assertIn(b"replacing it", self.succeeded(self.inlay("set", "precision", "fp16")).stderr)
        self.assertEqual(self.report("status")["precision"], "fp16")

    def test_a_refusal_leaves_the_file_as_it_was(self) -> None:
        later = b'{"version": 2, "precision": {"gemm": "fp4"}}'
        self.write(later)
        for line in ("bench", "set precision tf32"):
            self.assert_refused(self.inlay(*line.split()), str(self.file), "has version 2")
        self.assertEqual(self.file.read_bytes(), later)

        earlier = b'{"version": 1, "precision": "fp16"}'
        self.write(earlier)
        self.assert_refused(self.inlay("set", "precision", "fp8"), "'fp8'", "tf32", code=2)
        self.assert_refused(self.inlay("set", "colour", "fp32"), "'colour'", code=2)
        run = self.inlay("set", "precision", "tf32", limits={resource.RLIMIT_FSIZE: 10})
        self.assert_refused(run, str(self.file))
        self.assertEqual([path.read_bytes() for path in self.file.parent.iterdir()], [earlier])

    def test_writers_and_readers_at_once(self) -> None:
        lines = [line for name in PRECISIONS * 3 for line in (f"set precision {name}", "gemm 1 1 1")]
        with ThreadPoolExecutor(8) as pool:
            for run in pool.map(lambda line: self.inlay(*line.split(), env=NO_GPU), lines):
                self.assertEqual((run.returncode, run.stderr), (0, b""))

    def test_where_it_lives(self) -> None:
        words = "set", "precision", "tf32"
        path = self.report(*words, env={"XDG_CONFIG_HOME": "relative", "HOME": str(self.folder)})["path"]
        self.assertEqual(path, str(self.folder / ".config/inlay/settings.json"))
        nowhere = NO_GPU | {"XDG_CONFIG_HOME": "", "HOME": ""}
        self.assert_refused(self.inlay(*words, env=nowhere), "XDG_CONFIG_HOME")
        self.assertEqual(self.report("gemm", "1", "1", "1", env=nowhere)["precision"], "fp32")
        self.assert_refused(self.inlay(*words, env={"XDG_CONFIG_HOME": path}), "cannot make the folder")
        self.file.parent.mkdir(parents=True)
        os.mkfifo(self.file)
        self.assert_refused(self.inlay("gemm"), "not a regular file")
