inlay_add_test(npy_test npy_test.cpp LIBRARIES inlay_npy)
