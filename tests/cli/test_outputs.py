"""The output appears whole, where the user meant it, or not at all."""

import io
import json
import os
import resource
import signal
import subprocess
from typing import Any

import numpy as np
from harness import PROGRAM, Case, Run, random_array


class Outputs(Case):
    a = random_array((30, 4))
    b = random_array((4, 20))

    def setUp(self) -> None:
        super().setUp()
        self.save(self.a, self.b)
        self.earlier = self.folder / "c.npy"
        self.earlier.write_bytes(b"earlier")

    def gemm(self, output: str, *options: str, **settings: Any) -> Run:
        return self.inlay("gemm", "a.npy", "b.npy", "-o", output, "--backend", "cpu", *options, **settings)

    def assert_untouched(self) -> None:
        self.assertEqual(self.earlier.read_bytes(), b"earlier")
        self.assertEqual(self.names(), {"a.npy", "b.npy", "c.npy"})

    def test_file_is_what_numpy_would_write(self) -> None:
        self.succeeded(self.gemm("c.npy"))
        again = io.BytesIO()
        np.save(again, self.load())
        self.assertEqual(self.earlier.read_bytes(), again.getvalue())
        self.assertEqual(self.names(), {"a.npy", "b.npy", "c.npy"})

    def test_output_may_be_an_input(self) -> None:
        self.succeeded(self.gemm("a.npy"))
        self.assert_product(self.load("a.npy"), self.a, self.b)

    def test_permissions_are_kept_or_follow_the_umask(self) -> None:
        self.earlier.chmod(0o604)
        self.addCleanup(os.umask, os.umask(0o027))
        for name, mode in [("c.npy", 0o604), ("new.npy", 0o640)]:
            self.succeeded(self.gemm(name))
            self.assertEqual((self.folder / name).stat().st_mode & 0o777, mode)

    def test_symbolic_links_are_followed(self) -> None:
        (self.folder / "links").mkdir()
        for name in ("c.npy", "new.npy"):
            link = self.folder / "links" / name
            link.symlink_to(f"../{name}")
            self.succeeded(self.gemm(str(link)))
            self.assertTrue(link.is_symlink())
            self.assert_product(self.load(name), self.a, self.b)

    def test_longest_name(self) -> None:
        self.succeeded(self.gemm("x" * 255))
        self.assert_product(self.load("x" * 255), self.a, self.b)

    def test_standard_output_carries_the_array_alone(self) -> None:
        self.succeeded(self.gemm("c.npy"))
        for name in ("-", "/dev/stdout"):
            run = self.succeeded(self.gemm(name, "--json"))
            self.assertEqual(run.stdout, self.earlier.read_bytes())
            self.assertEqual(json.loads(run.stderr)["shape"], [30, 20])

    def test_standard_output_may_append_to_a_file(self) -> None:
        with self.earlier.open("ab") as file:
            self.succeeded(self.gemm("/dev/stdout", stdout=file))
        self.assertTrue(self.earlier.read_bytes().startswith(b"earlier\x93NUMPY"))

    def test_a_pipe_stays_a_pipe(self) -> None:
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
            self.assertIn(b"(30, 20)", self.succeeded(self.gemm("pipe")).stdout)
            self.assert_product(np.load(io.BytesIO(reader.read())), self.a, self.b)
        self.assertTrue(pipe.is_fifo())

    def test_closed_stderr_does_not_leak_into_the_output(self) -> None:
        a = self.a.astype(np.float64)
        self.save(a, self.b)
        words = [PROGRAM, "gemm", "a.npy", "b.npy", "-o", "c.npy", "--backend", "cpu", "--precision", "tf32"]
        subprocess.run(
            words, cwd=self.folder, stdout=subprocess.DEVNULL, preexec_fn=lambda: os.close(2), check=True
        )
        self.assert_product(self.load(), a, self.b)

    def test_no_room(self) -> None:
        self.assert_refused(self.gemm("c.npy", limits={resource.RLIMIT_FSIZE: 1000}), "2528 bytes", "'c.npy'")
        self.assert_untouched()
        with open("/dev/full", "wb") as full:
            self.assert_refused(self.gemm("-", stdout=full), "No space left")

    def test_unwritable_paths(self) -> None:
        self.assert_refused(self.gemm("missing/c.npy"), "'missing/c.npy'", "No such file")
        self.assert_refused(self.gemm("missing/"), "No such file")
        self.assert_refused(self.gemm(""), "No such file")
        self.assert_refused(self.gemm("."), "Is a directory")
        self.assert_refused(self.gemm("c.npy/d.npy"), "Not a directory")
        self.assert_untouched()
        (self.folder / "loop").symlink_to("loop")
        self.assert_refused(self.gemm("loop"), "symbolic links")

    def test_write_protected_file(self) -> None:
        self.earlier.chmod(0o444)
        if os.access(self.earlier, os.W_OK):
            self.skipTest("this user may write to any file")
        self.assert_refused(self.gemm("c.npy"), "Permission denied")
        self.assert_untouched()

    def test_signal_in_the_middle_of_a_product(self) -> None:
        self.save(np.ones((16384, 1024), np.int8), np.ones((1024, 8192), np.int64))
        words = [PROGRAM, "gemm", "a.npy", "b.npy", "-o", "c.npy", "--backend", "cpu"]
        env = os.environ | {"INLAY_PROGRESS_DELAY": "0"}
        with subprocess.Popen(words, cwd=self.folder, env=env, stderr=subprocess.PIPE) as process:
            assert process.stderr is not None
            line = next(line for line in process.stderr if line.startswith(b"multiplying"))
            process.terminate()
        self.assertRegex(line, rb"multiplying: \d+%, about \d+ s left")
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assert_untouched()

    def test_result_larger_than_memory(self) -> None:
        self.save(random_array((16384, 1), np.float64), random_array((1, 8192), np.float64))
        with open(os.devnull, "wb") as sink:
            run = self.gemm(
                "-", stdout=sink, env={"OMP_NUM_THREADS": "2"}, limits={resource.RLIMIT_AS: 1 << 29}
            )
        self.succeeded(run)
