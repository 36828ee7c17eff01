inlay_add_test(reference_test judge_test.cpp matrix_test.cpp solve_test.cpp LIBRARIES inlay_reference)
