# CTest reads this after it has discovered the cases. The soak leaves the GPU no memory for another test.
set_tests_properties(host_gpu_test.Gpu.Soak PROPERTIES RUN_SERIAL ON)
