# What every command uses: flags.hpp, output.hpp, progress.hpp, and npy/output_file.hpp for files.
inlay_add_library(cli_support output.cpp progress.cpp LIBRARIES CLI11::CLI11 inlay_npy)
inlay_add_folders(bench)
