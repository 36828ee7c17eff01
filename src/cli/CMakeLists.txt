# What every command uses: flags.hpp, output.hpp, progress.hpp, and npy/output_file.hpp for files.
inlay_add_library(cli_support output.cpp progress.cpp systems.cpp LIBRARIES CLI11::CLI11 inlay_arrays)
add_subdirectory(bench)
inlay_add_command_line(array_job.cpp backends.cpp bench/command.cpp check.cpp facade.cpp gemm.cpp main.cpp
                       settings.cpp solve.cpp status.cpp trials.cpp
                       LIBRARIES inlay_bench inlay_cli_support inlay_facade_jobs inlay_internal inlay_reference)

inlay_leave_unoptimised(array_job.cpp backends.cpp bench/command.cpp check.cpp facade.cpp gemm.cpp main.cpp
                        output.cpp progress.cpp settings.cpp solve.cpp status.cpp)
