inlay_add_library(
  bench
  batched.cpp calls.cpp dense.cpp host.cpp solvers.cpp
  emulated.cpp fresh_inputs.cpp
  cufft.cpp fused.cpp fusion.cpp
  cublas.cpp fresh_process.cpp gpu.cpp large.cpp openblas.cpp peer.cpp product.cpp rotation.cpp
  row.cpp run.cpp solver_bench.cpp solver_peer.cpp suite.cpp systems.cpp timing.cpp
  LIBRARIES inlay_cli_support inlay_internal inlay_reference)
inlay_leave_unoptimised(dense.cpp fresh_process.cpp large.cpp row.cpp run.cpp solver_bench.cpp
                        solvers.cpp)
inlay_leave_unoptimised(cufft.cpp emulated.cpp fused.cpp fusion.cpp)
