inlay_add_device_test(core_test narrow_float_test.cu scope_test.cu)

# These launch no kernel. The simulator's build gives them its sanitizers.
inlay_add_device_test(core_host_test layout_test.cpp types_test.cpp view_test.cpp ONLY sim)

inlay_add_compile_fail_tests(misuses.cu)
