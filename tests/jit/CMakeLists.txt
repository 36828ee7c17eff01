inlay_add_test(jit_test cache_test.cpp compiler_test.cpp
               LIBRARIES inlay_jit_objects inlay_cuda_objects inlay_text_objects)
