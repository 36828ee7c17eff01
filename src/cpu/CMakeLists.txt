inlay_add_part(cpu gemm.cpp kernels_avx2.cpp kernels_avx512.cpp kernels_portable.cpp machine.cpp pack.cpp
               plan.cpp schedule.cpp solve.cpp solve_item.cpp store.cpp team.cpp)

# Only explicit multiply-adds fuse. Otherwise an element's bits could depend on the tile that it falls in,
# and so on the number of threads.
target_compile_options(inlay_cpu_objects PRIVATE -ffp-contract=off)

# Skylake and its heirs decode a loop slowly if its branch touches a 32-byte boundary.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag("-Xassembler -mbranches-within-32B-boundaries" INLAY_CAN_ALIGN_BRANCHES)
if(INLAY_CAN_ALIGN_BRANCHES)
  target_compile_options(inlay_cpu_objects PRIVATE "SHELL:-Xassembler -mbranches-within-32B-boundaries")
endif()

# Each compiles microkernel.hpp for its own instruction set. -O3 would only duplicate their loops.
set_source_files_properties(kernels_avx2.cpp kernels_avx512.cpp kernels_portable.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)

# The device routines, with the simulator's declarations and the CPU's arithmetic.
set_source_files_properties(solve_item.cpp PROPERTIES COMPILE_DEFINITIONS "INLAY_SIMULATED;INLAY_CPU_BACKEND"
                                                      SKIP_UNITY_BUILD_INCLUSION ON)

# Their loops rely on inlining, which the compiler rations by the size of the unit.
set_source_files_properties(pack.cpp store.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
