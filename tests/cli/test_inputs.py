"""What inlay gemm reads, and what it refuses."""

import gzip
import io
import os
import pickle
import resource
import threading
from typing import Any

import numpy as np
from harness import Array, Case, Run, npy_bytes, random_array

SMALL_MEMORY = {resource.RLIMIT_AS: 1 << 30}


def saved(array: Array, version: tuple[int, int] | None = None) -> bytes:
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


class Inputs(Case):
    a = random_array((3, 4))
    b = random_array((4, 2))

    def setUp(self) -> None:
        super().setUp()
        self.save(self.a, self.b)

    def gemm(self, a: str = "a.npy", b: str = "b.npy", **settings: Any) -> Run:
        return self.inlay("gemm", a, b, "-o", "c.npy", "--backend", "cpu", **settings)

    def gemm_on(self, contents: bytes, **settings: Any) -> Run:
        (self.folder / "a.npy").write_bytes(contents)
        return self.gemm(**settings)

    def assert_rejects(self, contents: bytes, *phrases: str) -> None:
        (self.folder / "c.npy").write_bytes(b"earlier")
        self.assert_refused(self.gemm_on(contents, limits=SMALL_MEMORY), *phrases)
        self.assertEqual((self.folder / "c.npy").read_bytes(), b"earlier")
        self.assertEqual(self.names(), {"a.npy", "b.npy", "c.npy"})

    def test_formats_1_to_3(self) -> None:
        for major in (1, 2, 3):
            self.succeeded(self.gemm_on(saved(self.a, (major, 0))))
            self.assert_product(self.load(), self.a, self.b)

    def test_python_2_header(self) -> None:
        self.succeeded(self.gemm_on(npy_bytes("(3L, 4L)", self.a.tobytes())))
        self.assert_product(self.load(), self.a, self.b)

    def test_big_endian(self) -> None:
        for dtype in (">f2", ">f4", ">f8", ">c8", ">c16", ">i2", ">u4", ">i8"):
            with self.subTest(dtype=dtype):
                a = random_array((3, 4), dtype)
                self.succeeded(self.gemm_on(saved(a)))
                self.assert_product(self.load(), a, self.b)

    def test_any_nonzero_byte_is_true(self) -> None:
        self.succeeded(self.gemm_on(npy_bytes("(4,)", bytes([0, 2, 255, 0]), "|b1")))
        self.assert_product(self.load(), np.array([False, True, True, False]), self.b)

    def test_two_arrays_on_standard_input(self) -> None:
        self.succeeded(self.gemm("-", "/dev/stdin", stdin=saved(self.a) + saved(self.b)))
        self.assert_product(self.load(), self.a, self.b)

    def test_named_pipes_filled_one_after_the_other(self) -> None:
        a, b = random_array((5000, 1000), np.int64), random_array((1000,), np.int64)

        def fill() -> None:
            (self.folder / "left").write_bytes(saved(a))
            (self.folder / "right").write_bytes(saved(b))

        os.mkfifo(self.folder / "left")
        os.mkfifo(self.folder / "right")
        threading.Thread(target=fill, daemon=True).start()
        self.succeeded(self.gemm("left", "right"))
        self.assert_product(self.load(), a, b)

    def test_mismatched_shapes(self) -> None:
        self.assert_rejects(saved(random_array((3, 5))), "(3, 5)", "(4, 2)", "5 and 4")
        self.assert_rejects(saved(random_array(())), "A is a scalar")
        np.save(self.folder / "b.npy", random_array((3, 4, 2)))
        self.assert_rejects(saved(random_array((2, 3, 4))), "batch dimensions 2 and 3")

    def test_cut_off_file(self) -> None:
        whole = saved(self.a)
        self.assert_rejects(b"", "'a.npy' is empty")
        for length in (3, 7, 9, 40, 127, 128):
            self.assert_rejects(whole[:length], "'a.npy' is cut off")
        self.assert_rejects(whole[:-1], "needs 48 bytes", "holds 47")

    def test_header_that_claims_too_much(self) -> None:
        self.assert_rejects(npy_bytes("(1000000000000, 4)", bytes(16)), "16000000000000 bytes", "holds 16")
        self.assert_rejects(npy_bytes(f"({2**62}, 4)"), "more than 2^63 bytes")
        self.assert_rejects(npy_bytes(f"({2**64}, 4)"), "damaged header")
        self.assert_rejects(b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "4294967295 bytes long")

    def test_pipe_that_claims_too_much(self) -> None:
        run = self.gemm("-", stdin=npy_bytes("(1000000000000, 4)", bytes(16)), limits=SMALL_MEMORY)
        self.assert_refused(run, "cut off", "holds 16")

    def test_empty_inputs_with_an_impossible_product(self) -> None:
        (self.folder / "b.npy").write_bytes(npy_bytes(f"(0, {2**40})"))
        self.assert_rejects(npy_bytes(f"({2**40}, 0)"), "more than 2^63 bytes")
        self.assert_rejects(npy_bytes(f"({2**18}, 0)"), "cannot write", "bytes free")

    def test_inputs_larger_than_memory(self) -> None:
        for length, cause in [(2**28, "cannot allocate 1073741824 bytes"), (2**40, "need 8192.0 GiB")]:
            header = npy_bytes(f"({length},)")
            with (self.folder / "a.npy").open("wb") as file:
                file.write(header)
                file.truncate(len(header) + 4 * length)
            self.assert_refused(self.gemm(b="a.npy", limits=SMALL_MEMORY), "out of memory", cause)

    def test_foreign_files(self) -> None:
        archive = io.BytesIO()
        np.savez(archive, a=self.a)
        self.assert_rejects(archive.getvalue(), ".npz")
        self.assert_rejects(b"1.0, 2.0\n3.0, 4.0\n", "is text")
        self.assert_rejects(pickle.dumps(self.a), "pickle")
        self.assert_rejects(gzip.compress(saved(self.a)), "gzip")
        self.assert_rejects(self.a.tobytes(), "not a .npy file")
        self.assert_rejects(b"\x93NUMPY\x04\x00" + saved(self.a)[8:], "format 4.0")

    def test_unsupported_dtypes(self) -> None:
        self.assert_rejects(saved(np.array([None, 1])), "Python objects")
        self.assert_rejects(saved(np.zeros(4, [("x", "f4"), ("y", "i4")])), "structured")
        self.assert_rejects(saved(np.zeros(4, [("π", "f4")]), (3, 0)), "structured")
        self.assert_rejects(saved(np.array(["one"])), "strings", "<U3")
        self.assert_rejects(saved(np.zeros(4, "datetime64[s]")), "dates")
        self.assert_rejects(saved(np.zeros(4, np.longdouble)), "long doubles", "float64")

    def test_paths_that_are_no_files(self) -> None:
        self.assert_refused(self.gemm("missing.npy"), "'missing.npy'", "No such file")
        self.assert_refused(self.gemm("."), "Is a directory")
        self.assert_refused(self.gemm("/dev/zero"), "not a .npy file")
        self.assert_refused(self.gemm("two\nlines"), "two\\x0alines")
