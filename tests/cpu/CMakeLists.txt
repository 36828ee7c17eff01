inlay_add_test(cpu_test harness.cpp machine_test.cpp memory_test.cpp semantics_test.cpp shapes_test.cpp
               threads_test.cpp types_test.cpp LIBRARIES inlay_cpu_objects inlay_reference)
