"""The command line's grammar and reports, and the status and check commands."""

import json
import os

from harness import NO_GPU, Case, backends, random_array

GEMM = ("gemm", "a.npy", "b.npy", "-o", "c.npy")


class Grammar(Case):
    def test_help_and_version(self) -> None:
        self.assertRegex(self.succeeded(self.inlay("--version")).stdout, rb"\Ainlay \d+\.\d+\.\d+\n\Z")
        overview = self.succeeded(self.inlay("--help")).stdout.decode()
        for command in ("status", "gemm", "solve", "check", "bench", "set"):
            self.assertIn(command, overview)
            self.assertIn(f"inlay {command}", self.succeeded(self.inlay(command, "--help")).stdout.decode())

    def test_bad_command_lines_exit_with_2(self) -> None:
        self.assert_refused(self.inlay(), "a command is required", "inlay --help", code=2)
        self.assert_refused(self.inlay("gem"), "unknown command 'gem'", code=2)
        self.assert_refused(self.inlay(*GEMM[:3]), "--output", "inlay gemm --help", code=2)
        self.assert_refused(self.inlay(*GEMM, "d.npy"), "unexpected argument 'd.npy'", code=2)
        self.assert_refused(self.inlay(*GEMM, "--fast"), "unknown option '--fast'", code=2)
        self.assert_refused(self.inlay(*GEMM, "--backend", "gpu"), "'gpu'", "auto|inlay|cublas|cpu", code=2)
        self.assert_refused(self.inlay(*GEMM, "--precision", "fp8"), "'fp8'", "tf32", code=2)

    def test_errors_are_json_when_asked(self) -> None:
        for words, code in [(GEMM, 1), (GEMM[:2], 2), (("gem",), 2)]:
            run = self.inlay(*words, "--json")
            report = json.loads(run.stdout)
            self.assertEqual((list(report), report["ok"]), (["ok", "error"], False))
            self.assert_refused(run, report["error"], code=code)

    def test_a_report_that_cannot_be_written_is_a_failure(self) -> None:
        with open("/dev/full", "wb") as full:
            self.assert_refused(self.inlay("status", stdout=full), "No space left")


class GemmReport(Case):
    def setUp(self) -> None:
        super().setUp()
        self.save(random_array((3, 4)), random_array((4, 2)))

    def test_text(self) -> None:
        run = self.succeeded(self.inlay(*GEMM, env=NO_GPU))
        self.assertRegex(
            run.stdout.decode(),
            r"output +c.npy\nshape +\(3, 2\)\ndtype +float32\nbackend +cpu\nreason +.+\ntime +\d",
        )
        self.assertEqual(run.stderr, b"")

    def test_json_keys(self) -> None:
        report = json.loads(self.succeeded(self.inlay(*GEMM, "--json", "--backend", "CPU")).stdout)
        keys = "ok output shape dtype precision mantissa_bits emulated backend reason"
        self.assertEqual(list(report), [*keys.split(), "product_seconds", "total_seconds"])

    def test_json_with_paths_that_are_not_utf8(self) -> None:
        name = os.fsdecode(b'caf\xe9 "\xed\xa0\x80".npy')
        missing = self.inlay("gemm", name, "b.npy", "-o", "c.npy", "--json")
        self.assertIn("caf\\xe9", json.loads(missing.stdout.decode())["error"])
        self.assert_refused(missing)
        written = self.succeeded(self.inlay(*GEMM[:4], name, "--json", "--backend", "cpu"))
        self.assertIn("caf\ufffd", json.loads(written.stdout.decode())["output"])
        self.assertIn(name, self.names())

    def test_an_ignored_precision_is_mentioned(self) -> None:
        self.save(random_array((3, 4), "float64"), random_array((4, 2)))
        run = self.succeeded(self.inlay(*GEMM, "--precision", "tf32", "--json", "--backend", "cpu"))
        self.assertEqual(json.loads(run.stdout)["precision"], "native")
        self.assertIn(b"float64 product ignores it", run.stderr)

    def test_mantissa_bits_are_reported_or_refused(self) -> None:
        words = *GEMM, "--backend", "cpu", "--mantissa-bits"
        self.assert_refused(self.inlay(*words, "25"), "25 mantissa bits", "fp32 inputs have only 23")
        self.assert_refused(self.inlay(*words, "10", "--precision", "tf32"), "cannot be combined")
        for bits in ("-1", "54", "all"):
            self.assert_refused(self.inlay(*words, bits), "--mantissa-bits", bits, code=2)
        self.assertEqual(self.names(), {"a.npy", "b.npy"})
        text = self.succeeded(self.inlay(*words, "23")).stdout.decode()
        self.assertRegex(text, r"float32, 23 mantissa bits, not emulated\n.*\nreason +.*does not emulate\n")

        # The bits are those of the result, which are more than either input has.
        a, b = random_array((3, 4), "int32"), random_array((4, 2))
        self.save(a, b)
        report = json.loads(self.succeeded(self.inlay(*words, "52", "--json")).stdout)
        self.assertEqual((report["mantissa_bits"], report["emulated"]), (52, False))
        self.assert_product(self.load(), a, b)

    def test_a_demanded_backend_must_run(self) -> None:
        for backend in ("inlay", "cublas"):
            self.assert_refused(
                self.inlay(*GEMM, "--backend", backend, env=NO_GPU), f"{backend} backend cannot"
            )
        self.assertEqual(self.names(), {"a.npy", "b.npy"})


class Status(Case):
    def test_without_a_gpu(self) -> None:
        env = NO_GPU | {"INLAY_CACHE_DIR": "/some/cache", "INLAY_CPU_ISA": "portable", "OMP_NUM_THREADS": "1"}
        status = json.loads(self.succeeded(self.inlay("status", "--json", env=env)).stdout)
        keys = "ok version backends gpu driver nvrtc cublas cpu cache_directory precision settings_file"
        self.assertEqual(" ".join(status), keys)
        self.assertEqual(status["backends"], ["cpu"])
        self.assertEqual(status["cpu"], {"instruction_set": "portable", "threads": 1})
        self.assertEqual(status["cache_directory"], "/some/cache")
        self.assertFalse(status["gpu"]["available"])
        text = self.succeeded(self.inlay("status", env=env)).stdout.decode()
        self.assertIn(f"none: {status['gpu']['reason']}\n", text)

    def test_with_a_gpu(self) -> None:
        self.require_backend("inlay")
        status = json.loads(self.succeeded(self.inlay("status", "--json")).stdout)
        self.assertGreater(status["gpu"]["memory_bytes"], 0)
        self.assertIn(status["gpu"]["name"], self.inlay("status").stdout.decode())


class Check(Case):
    def test_every_available_backend_passes(self) -> None:
        report = json.loads(self.succeeded(self.inlay("check", "--json")).stdout)
        passed = [row for row in report["rows"] if row["result"] == "passed"]
        self.assertEqual((report["ok"], report["passed"], report["failed"]), (True, len(passed), 0))
        self.assertEqual({row["backend"] for row in passed}, set(backends()))
        self.assertEqual((report["facade"]["passed"], report["facade"]["rows"][0]["m"]), (8, 512))
        self.assertEqual({row["precision"] for row in passed}, {"native", "tf32", "fp16", "bf16"})
        layers = {row["activation"] for row in passed if row["op"] == "linear"}
        self.assertEqual(layers, {"none", "relu", "gelu", "gelu_tanh", "silu"})
        solvers = {row["op"] for row in passed} - {"gemm", "linear"}
        self.assertEqual(solvers, {"trsm", "posv", "gesv", "inverse"})
        for row in passed:
            self.assertLessEqual(row["error_over_bound"], 1)
            if row["output_type"] == "fp64":
                self.assertTrue(0 < row["error"] < 1e-14)

    def test_says_what_it_skipped(self) -> None:
        text = self.succeeded(self.inlay("check", "--precision", "tf32", env=NO_GPU)).stdout.decode()
        self.assertRegex(text, r"gemm +cpu +fp32 +tf32 .* passed\nlinear +cpu +fp32 +tf32 .* passed\n")
        self.assertRegex(text, r"Skipped the inlay backend: .+\nSkipped the cublas backend: .+\n")
        self.assertIn("9 cases passed, 0 failed", text)

    def test_a_backend_that_fails_fails_the_check(self) -> None:
        run = self.inlay("check", "--backend", "cpu", env={"INLAY_CPU_ISA": "abacus"})
        self.assertEqual(run.returncode, 1)
        self.assertRegex(run.stdout.decode(), r"FAILED\n  failed ragged .*abacus")

    def test_a_demanded_backend_must_run(self) -> None:
        self.assert_refused(
            self.inlay("check", "--backend", "cublas", env=NO_GPU), "cublas backend cannot run"
        )
