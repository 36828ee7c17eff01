# NumPy's conventions, for the command line and Python.
inlay_add_library(arrays broadcast.cpp matmul.cpp solving.cpp systems.cpp LIBRARIES inlay_npy inlay_internal)
