"""Solves a batch of systems on MPI ranks, one to a GPU, and gathers the solutions on rank 0.

mpiexec -n 2 python -m mpi4py examples/mpi_solve.py --count 1000000
"""

import argparse
import sys
from typing import Any

import inlay
import numpy
from mpi4py import MPI
from numpy.typing import NDArray

Array = NDArray[numpy.float64]


def solve_on_own_gpu(a: Array, b: Array, gpu: int) -> Array:
    import cupy

    with cupy.cuda.Device(gpu % cupy.cuda.runtime.getDeviceCount()):
        x: Array = inlay.solve(cupy.asarray(a), cupy.asarray(b), check=False).get()
    return x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000, help="the number of systems")
    parser.add_argument("--order", type=int, default=9, help="the unknowns in each")
    parser.add_argument("--cpu", action="store_true", help="use NumPy and the CPU, not CuPy and a GPU")
    arguments = parser.parse_args()
    count, n = arguments.count, arguments.order
    if count < 1 or n < 1:
        parser.error("--count and --order must be positive")

    world = MPI.COMM_WORLD
    shares = [len(range(rank, count, world.size)) for rank in range(world.size)]

    # Rank 0 has the whole batch.
    random = numpy.random.default_rng(0)
    held = count if world.rank == 0 else 0
    a = random.uniform(-1, 1, (held, n, n)) + (n + 1) * numpy.eye(n)
    b = random.uniform(-1, 1, (held, n, 1))
    x = numpy.full_like(b, numpy.nan)

    def in_shares(whole: Array) -> Any:
        return [whole, [share * n * whole.shape[2] for share in shares]] if world.rank == 0 else None

    my_a, my_b = (numpy.empty((shares[world.rank], n, columns)) for columns in (n, 1))
    world.Scatterv(in_shares(a), my_a)
    world.Scatterv(in_shares(b), my_b)

    # With check=False a singular system gets NaN. An exception on one rank would leave the others waiting.
    if arguments.cpu:
        my_x = inlay.solve(my_a, my_b, check=False)
    else:
        my_x = solve_on_own_gpu(my_a, my_b, MPI.Intracomm(world.Split_type(MPI.COMM_TYPE_SHARED)).rank)

    world.Gatherv(my_x, in_shares(x))
    reports = world.gather(inlay.last_report())
    if reports is None:
        return
    for rank, report in enumerate(reports):
        print(f"Rank {rank} solved {shares[rank]} systems on the {report.backend} backend.")
    residual = numpy.abs(a @ x - b).max()
    print(f"The largest residual is {residual:.1e}.")
    if not residual < 1e-14 * n:
        sys.exit("That is too large.")


if __name__ == "__main__":
    main()
