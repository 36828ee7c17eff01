inlay_add_device_test(glass_test glass_test.cu glass_dense_test.cu LIBRARIES inlay::compat)

# A device test has all of Inlay on its include path. This has the compat folder alone.
if(INLAY_WITH_CUDA)
  add_library(glass_alone OBJECT glass_alone.cu)
  target_link_libraries(glass_alone PRIVATE inlay::compat)
  set_target_properties(glass_alone PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # clang-tidy cannot parse it
  inlay_own_target(glass_alone)
endif()
