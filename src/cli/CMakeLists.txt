# What every command uses: flags.hpp, output.hpp, progress.hpp, and npy/output_file.hpp for files.
inlay_add_library(cli_support matmul.cpp output.cpp progress.cpp LIBRARIES CLI11::CLI11 inlay_npy)
add_subdirectory(bench)
inlay_add_command_line(backends.cpp check.cpp gemm.cpp main.cpp status.cpp trials.cpp
                       LIBRARIES inlay_bench inlay_cli_support inlay_internal inlay_reference)

# These spend no time of their own, and CLI11 and nlohmann-json compile far faster this way.
set_source_files_properties(backends.cpp check.cpp gemm.cpp main.cpp output.cpp progress.cpp status.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)
