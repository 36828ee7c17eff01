inlay_add_device_test(tile_test accumulator_test.cu copy_test.cu)
inlay_add_test(plan_test plan_test.cpp)
