"""Runs `inlay bench` and bench/plot.py as a user does. INLAY_BIN names the program."""

import ctypes
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

Run = subprocess.CompletedProcess[str]

PLOT = Path(__file__).resolve().parents[2] / "bench" / "plot.py"
HEADER = (
    "suite op type layout m n k batch backend ms peer peer_ms percent_of_copy error peer_error fault note"
)
FIELDS = HEADER.split()
SMALL_HOST = ("--suite=host", "--type=fp32", "--size=40", "--threads=2")
EMULATED = {
    "suite": "emulated",
    "op": "normal",
    "type": "fp32-23-bits",
    "layout": "tn",
    "batch": 1,
    "m": 1000,
    "n": 1000,
    "k": 1000,
    "percent_of_copy": None,
    "error": 2e-7,
    "peer_error": 1e-6,
}


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, *command: str, **environment: str) -> Run:
        environment = os.environ | {"INLAY_PROGRESS_DELAY": "1000"} | environment
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def bench(self, *words: str, **environment: str) -> Run:
        return self.start(os.path.abspath(os.environ["INLAY_BIN"]), "bench", *words, **environment)

    def rows(self, *words: str, code: int = 0, **environment: str) -> list[dict[str, Any]]:
        self.last = self.bench(*words, "--json=rows.json", **environment)
        self.assertEqual(self.last.returncode, code, self.last.stderr)
        document = json.loads((self.folder / "rows.json").read_text())
        self.assertEqual(list(document), ["device", "rows"])
        for row in document["rows"]:
            self.assertEqual(list(row), FIELDS)
            self.assertGreater(row["ms"], 0)
        return list(document["rows"])

    def assert_refused(self, run: Run, code: int, phrase: str) -> None:
        self.assertEqual((run.returncode, run.stdout), (code, ""), run.stderr)
        self.assertRegex(run.stderr, r"\A[^\n]+\n\Z")
        self.assertIn(phrase, run.stderr)


class Flags(Case):
    def test_a_bad_value_is_named(self) -> None:
        for flag in (
            "--suite=fast",
            "--type=fp4",
            "--layout=xy",
            "--size=0",
            "--size=ten",
            "--op=qr",
            "--threads=-1",
        ):
            with self.subTest(flag):
                self.assert_refused(self.bench(flag), 2, flag.split("=")[1])

    def test_a_bad_shape_is_named(self) -> None:
        for shape in "4x4", "4x4x4x4", "4x0x4", "4x4x", "-4x4x4", "4x4x99999999999999999999":
            with self.subTest(shape):
                self.assert_refused(self.bench(f"--shape=1x2x3,{shape}"), 2, f"'{shape}' is not MxNxK")

    def test_a_suite_that_cannot_run_leaves_the_file_alone(self) -> None:
        (self.folder / "rows.json").write_text("earlier")
        for words, phrase in [
            (["--suite=batched"], "cannot run the suite batched"),
            (["--suite=host,calls"], "cannot run the suite calls"),
            (["--suite=batched", "--size=9000"], "fp64 9000x9000x9000 does not fit"),
            (["--suite=batched", "--type=int8"], "does not take int8"),
            (["--suite=dense"], "cannot run the suite dense"),
            (["--suite=dense", "--type=fp8", "--layout=nn"], "give --shape"),
            (["--suite=linear", "--type=fp8", "--size=64"], "does not take fp8"),
            (["--suite=emulated"], "cannot run the suite emulated"),
            (["--suite=emulated", "--type=fp16"], "it has fp32 and fp64"),
            (["--suite=emulated", "--backend=cublas"], "does not emulate"),
            (["--suite=calls", "--shape=2x3x4"], "not shapes"),
            (["--suite=calls", "--size=65"], "up to 64"),
            (["--suite=solvers", "--type=fp16"], "fp32 and fp64, not fp16"),
            (["--suite=solvers", "--layout=tn"], "col and row"),
            (["--suite=solvers", "--size=9000"], "potrf fp32 col 9000 does not fit"),
            (["--suite=solvers", "--op=posv_latency", "--size=65"], "up to 64"),
            (["--suite=fusion"], "cannot run the suite fusion"),
            (["--suite=fusion", "--type=tf32"], "fp16 and bf16, not tf32"),
            (["--suite=fusion", "--layout=tn"], "its layout is nn"),
            (["--suite=fusion", "--backend=cublas"], "no fused kernel"),
            (["--suite=fusion", "--size=24"], "gemm_gemm fp64 24x24x24 has a side that is not a power"),
            (["--suite=fusion", "--shape=4096x8x8"], "too large for one block"),
            (["--suite=fusion", "--shape=64x8x8", "--type=fp16"], "shapes only in fp32 and fp64"),
            (["--suite=host", "--type=fp16"], "not fp16"),
            (["--suite=host", "--precision=tf32"], "not tf32"),
            (["--suite=host", "--backend=inlay"], "runs on the CPU"),
        ]:
            with self.subTest(words):
                self.assert_refused(
                    self.bench(*words, "--json=rows.json", CUDA_VISIBLE_DEVICES=""), 1, phrase
                )
                self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["earlier"])

    def test_a_file_that_cannot_be_written_is_refused_before_the_work(self) -> None:
        self.assert_refused(self.bench(*SMALL_HOST, "--json=absent/rows.json"), 1, "absent/rows.json")

    def test_bound_threads_are_refused(self) -> None:
        self.assert_refused(self.bench(*SMALL_HOST, OMP_PROC_BIND="true"), 1, "OMP_PROC_BIND")


class Host(Case):
    def test_runs_against_openblas_on_kernels_like_ours(self) -> None:
        try:
            ctypes.CDLL("libopenblas.so.0")
        except OSError:
            self.skipTest("OpenBLAS is not installed")
        words = "--suite=host", "--size=70", "--layout=tn", "--threads=2"
        rows = self.rows(*words, INLAY_CPU_ISA="avx2", OPENBLAS_CORETYPE="Prescott")
        self.assertEqual([row["type"] for row in rows], ["fp32", "fp64"])
        for row, bound in zip(rows, [1e-6, 1e-14], strict=True):
            self.assertEqual(
                [row[name] for name in FIELDS[3:9]] + [row["peer"], row["fault"]],
                ["tn", 70, 70, 70, 1, "cpu", "OpenBLAS", None],
            )
            self.assertTrue(0 < row["error"] < bound and 0 < row["peer_error"] < bound, row)
            self.assertRegex(row["note"], r"^2 threads; ours (portable|avx2.*; peer \S+ Haswell$)")
        self.assertRegex(self.last.stdout, r"\ngemm +fp64 +tn +70x70x70 ")

    def test_small_products_run_in_a_batch_for_the_cache_and_one_for_memory(self) -> None:
        rows = self.rows("--suite=host", "--type=fp64", "--size=32", "--threads=2")
        self.assertEqual([row["batch"] for row in rows], [32, 16384])
        for row in rows:
            self.assertTrue(0 < row["error"] < 1e-14, row)
            self.assertTrue("cannot load" in row["note"] or 0 < row["peer_error"] < 1e-14, row)

    def test_without_gpu_or_peer_our_time_stands_alone(self) -> None:
        (row,) = self.rows(*SMALL_HOST[1:], CUDA_VISIBLE_DEVICES="", INLAY_OPENBLAS_LIBRARY="./absent.so")
        self.assertEqual(
            [row[name] for name in ("suite", "peer", "peer_ms", "peer_error")], ["host", *[None] * 3]
        )
        self.assertIn("no peer: cannot load OpenBLAS", row["note"])
        self.assertIn("skipping the suite batched", self.last.stderr)

    def test_a_wrong_result_fails(self) -> None:
        (row,) = self.rows(*SMALL_HOST, code=1, INLAY_OPENBLAS_LIBRARY=os.environ["FAKE_OPENBLAS"])
        self.assertIn("OpenBLAS, C(0, 0) is", row["fault"])
        self.assertIn("fp32 40x40x40 is wrong", self.last.stderr)
        self.assertIn("WRONG", self.last.stdout)

    def test_a_peer_with_fewer_threads_is_no_peer_and_json_may_go_to_stdout(self) -> None:
        words = *SMALL_HOST[:3], "--threads=3", "--json=/dev/stdout"
        run = self.bench(*words, INLAY_OPENBLAS_LIBRARY=os.environ["FAKE_OPENBLAS"])
        (row,) = json.loads(run.stdout)["rows"]
        self.assertIsNone(row["peer"])
        self.assertIn("OpenBLAS runs 2 threads, not 3", row["note"])


class OnGpu(Case):
    def setUp(self) -> None:
        super().setUp()
        status = json.loads(self.start(os.path.abspath(os.environ["INLAY_BIN"]), "status", "--json").stdout)
        self.status = status
        if not {"inlay", "cublas"} <= set(status["backends"]):
            self.assertNotEqual(os.environ.get("INLAY_REQUIRE_GPU"), "1", "the GPU backends cannot run")
            self.skipTest("the GPU backends cannot run")

    def test_batched(self) -> None:
        rows = self.rows("--suite=batched", "--type=fp16,tf32", "--size=27", "--layout=tn")
        self.assertEqual([row["batch"] for row in rows], [2**27 // 729, 2**26 // 729])
        for row in rows:
            self.assertEqual((row["backend"], row["peer"][:6]), ("inlay", "cuBLAS"))
            self.assertTrue(0 < row["error"] < 1e-3 and 0 < row["peer_error"] < 2e-3, row)

    def test_solvers(self) -> None:
        rows = self.rows("--suite=solvers", "--type=fp32", "--size=9", "--layout=row")
        self.assertEqual([row["k"] for row in rows], [0, 9, 0, 1, 1, 0, 1])
        for row in rows:
            self.assertEqual(row["peer"], "cuSOLVER" if row["op"].startswith("po") else "cuBLAS")
            self.assertTrue(0 < row["error"] < 1e-6 and 0 < row["peer_error"] < 1e-6, row)

    def test_fusion(self) -> None:
        rows = self.rows("--suite=fusion", "--type=fp32", "--size=16")
        self.assertEqual(
            [(row["op"], row["peer"]) for row in rows],
            [("gemm_gemm", "cuBLAS"), ("gemm_fft", "cuBLAS+cuFFT")],
        )
        for row in rows:
            self.assertTrue(0 < row["error"] < 1e-6 and 0 < row["peer_error"] < 1e-6, row)

    def test_choice(self) -> None:
        (row,) = self.rows("--suite=choice", "--type=bf16", "--shape=512x16x1024")
        self.assertIn((row["backend"], row["peer"]), [("inlay", "cuBLAS"), ("cublas", "Inlay")])

    def test_dense_and_linear(self) -> None:
        rows = self.rows("--suite=dense", "--type=fp8,int8", "--shape=512x16x1024")
        rows += self.rows("--suite=linear", "--type=bf16", "--shape=512x16x1024")
        self.assertEqual([row["op"] for row in rows], ["gemm", "gemm", "linear"])
        for row in rows:
            self.assertEqual((row["backend"], row["layout"], row["n"]), ("inlay", "tn", 16))
            self.assertLess(row["error"], 4e-3)
            self.assertIn("copies", row["note"])

    def test_emulated(self) -> None:
        self.assert_refused(self.bench("--suite=emulated", "--size=64"), 1, "emulation ")
        if self.status["gpu"]["compute_capability"] != "9.0":
            self.skipTest("emulation needs sm_90")
        rows = self.rows("--suite=emulated", "--type=fp32", "--size=2048")
        self.assertEqual([row["op"] for row in rows], ["normal", "uniform"])
        for row in rows:
            self.assertEqual(row["type"], "fp32-23-bits")
            self.assertTrue(0 < row["error"] <= row["peer_error"] < 2e-6, row)

    def test_first_calls_use_a_cache_of_their_own(self) -> None:
        cache = self.folder / "cache"
        rows = self.rows("--suite=calls", "--type=fp64", "--size=5", INLAY_CACHE_DIR=str(cache), TMPDIR=".")
        self.assertEqual([row["op"] for row in rows], ["first_call_compiled", "first_call_from_disk"])
        self.assertEqual([path.name for path in self.folder.iterdir()], ["rows.json"])


class PlotCase(Case):
    def write(self, name: str, *changes: dict[str, Any]) -> None:
        usual = [
            "batched",
            "gemm",
            "fp32",
            "nn",
            4,
            4,
            4,
            4096,
            "inlay",
            0.25,
            "cuBLASLt",
            1,
            96,
            0,
            0,
            None,
            "",
        ]
        rows = [dict(zip(FIELDS, usual, strict=True)) | change for change in changes]
        (self.folder / name).write_text(json.dumps({"device": "abacus", "rows": rows}))

    def plot(self, *words: str) -> Run:
        return self.start(sys.executable, str(PLOT), *words)


class Tables(PlotCase):
    def test_a_later_file_replaces_rows_in_the_table(self) -> None:
        self.write("all.json", {"ms": 9}, {"type": "fp64", "peer": None, "peer_ms": None})
        self.write("rerun.json", {})
        self.assertEqual(
            self.plot("all.json", "rerun.json").stdout.splitlines(),
            [
                "| Type | Size | Batch | Inlay | cuBLAS | Speedup | Inlay, % of copy | cuBLAS, % of copy |",
                "| --- | --: | --: | --: | --: | --: | --: | --: |",
                "| fp32 | 4 | 4,096 | 250 µs | 1 ms | 4.00 | 96.0 | 24.0 |",
                "| fp64 | 4 | 4,096 | 250 µs |  |  | 96.0 |  |",
            ],
        )

    def test_single_products_have_rates_and_quickstart_has_its_peer(self) -> None:
        large = {"layout": "tn", "m": 1000, "n": 2000, "k": 4000, "batch": 1, "percent_of_copy": None}
        glass = {"suite": "quickstart", "op": "fixed", "peer": "GLASS"}
        self.write(
            "rows.json", large | {"suite": "dense"}, large | {"suite": "linear", "op": "linear"}, glass
        )
        lines = self.plot("rows.json").stdout.splitlines()
        self.assertEqual(lines[2], "| fp32 | tn | 1000 x 2000 x 4000 | 250 µs | 1 ms | 4.00 | 64 | 16 |")
        self.assertIn("| Type | Rows x in x out | Inlay |", lines[4])
        self.assertEqual(lines[6], "| fp32 | 2000 x 4000 x 1000 | 250 µs | 1 ms | 4.00 | 64 | 16 |")
        self.assertIn("| Inlay | GLASS | Speedup |", lines[8])
        self.assertEqual(lines[10], "| fixed | fp32 | 4 | 4,096 | 250 µs | 1 ms | 4.00 | 96.0 | 24.0 |")

    def test_solvers_keep_their_latencies_in_a_table_of_their_own(self) -> None:
        posv = {"suite": "solvers", "op": "posv", "layout": "col", "k": 1, "peer": "cuSOLVER"}
        self.write("rows.json", posv, posv | {"op": "posv_latency", "percent_of_copy": None})
        lines = self.plot("rows.json").stdout.splitlines()
        self.assertEqual(lines[2], "| posv | fp32 | col | 4 | 4,096 | 250 µs | 1 ms | 4.00 | 96.0 | 24.0 |")
        self.assertEqual(lines[6], "| posv_latency | fp32 | col | 4 | 4,096 | 250 µs | 1 ms | 4.00 |")

    def test_emulated_rows_show_both_errors(self) -> None:
        self.write("rows.json", EMULATED)
        heading, _, line = self.plot("rows.json").stdout.splitlines()
        self.assertRegex(heading, r"\A\| Data \| Type .* Inlay, error \| cuBLAS, error \|\Z")
        self.assertEqual(
            line, "| normal | fp32-23-bits | 1000 | 250 µs | 1 ms | 4.00 | 8 | 2 | 2.0e-07 | 1.0e-06 |"
        )

    def test_a_wrong_row_or_a_foreign_file_is_refused(self) -> None:
        self.write("wrong.json", {"fault": "C(0, 0) is nan"})
        (self.folder / "foreign.json").write_text("[1]")
        self.assert_refused(self.plot("wrong.json"), 1, "C(0, 0) is nan")
        self.assert_refused(self.plot("foreign.json"), 1, "foreign.json is not a file of")
        self.assert_refused(self.plot("absent.json"), 1, "absent.json")


class Drawing(PlotCase):
    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "matplotlib is not installed")
    def test_is_the_same_each_time(self) -> None:
        self.write("rows.json", {}, {"m": 8, "n": 8, "k": 8}, {"type": "fp16"})
        for name in "first.svg", "second.svg":
            self.assertEqual(self.plot("rows.json", f"--svg={name}").returncode, 0)
        picture = (self.folder / "first.svg").read_text()
        self.assertEqual(picture, (self.folder / "second.svg").read_text())
        for text in ">fp32<", ">fp16<", ">cuBLAS<", "abacus":
            self.assertIn(text, picture)

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "matplotlib is not installed")
    def test_error_against_speed_names_each_mode(self) -> None:
        types = "fp32-23-bits", "tf32", "fp32-as-fp16", "fp64", "fp64-37-bits"
        other_size = EMULATED | {"type": "fp32-10-bits", "m": 8}
        self.write("rows.json", other_size, *(EMULATED | {"type": name} for name in types))
        self.assertEqual(self.plot("rows.json", "--svg=plot.svg").returncode, 0)
        picture = (self.folder / "plot.svg").read_text()
        for text in ">23 bits<", ">37 bits<", ">tf32, fp16<", ">native<", ">fp64 inputs<", "at size 1000":
            self.assertIn(text, picture)
        self.assertNotIn(">10 bits<", picture)
