if(TARGET inlay_libcudacxx)
  inlay_add_device_test(mdspan_test mdspan_test.cu LIBRARIES inlay_libcudacxx inlay::host)
  inlay_add_compile_fail_tests(mdspan_misuses.cu LIBRARIES inlay_libcudacxx)
  target_compile_options(mdspan_test_gpu PRIVATE --expt-relaxed-constexpr)  # for std::complex
  if(TARGET mdspan_test_sim AND NOT INLAY_WITH_CUTLASS)
    # clang-tidy spends longer in libcu++ than both compilers do. It sees interop/ through the misuses.
    set_target_properties(mdspan_test_sim PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
else()
  inlay_add_skipped_test(mdspan_test sim "this build has no CUDA toolkit with cuda::std::mdspan")
endif()

if(INLAY_WITH_CUTLASS)
  inlay_add_device_test(cute_test cute_test.cu cute_maps_test.cu cute_described_test.cu
                        LIBRARIES inlay_cutlass inlay::host)
  inlay_add_compile_fail_tests(cute_misuses.cu LIBRARIES inlay_cutlass)
else()
  inlay_add_skipped_test(cute_test sim "this build has not found the headers of CUTLASS")
endif()
