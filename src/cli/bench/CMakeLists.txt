inlay_add_library(
  bench
  batched.cpp calls.cpp host.cpp
  command.cpp cublas.cpp fresh_process.cpp gpu.cpp openblas.cpp peer.cpp product.cpp row.cpp run.cpp suite.cpp
  timing.cpp
  LIBRARIES inlay_cli_support inlay_internal inlay_reference)
# Nothing here is inside a timer for long, and CLI11 and nlohmann-json compile far faster this way.
set_source_files_properties(command.cpp fresh_process.cpp row.cpp run.cpp PROPERTIES COMPILE_OPTIONS -O0)
