find_package(Threads REQUIRED)

add_library(
  inlay_sim STATIC barrier.cpp block.cpp cp_async.cpp fiber.cpp grid.cpp ldmatrix.cpp mbarrier.cpp memory.cpp mma.cpp
                   schedule.cpp setmaxnreg.cpp shuffle.cpp tma.cpp warp.cpp wgmma.cpp wgmma_product.cpp)
target_include_directories(inlay_sim PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_features(inlay_sim PRIVATE cxx_std_20)
target_link_libraries(inlay_sim PUBLIC inlay::device PRIVATE Boost::context ${CMAKE_THREAD_LIBS_INIT})
set_target_properties(inlay_sim PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Optimised even in a debug build. Its copies stay calls to memcpy, which AddressSanitizer checks from outside.
target_compile_options(inlay_sim PRIVATE -O2 -fno-omit-frame-pointer)
set_source_files_properties(cp_async.cpp ldmatrix.cpp mbarrier.cpp tma.cpp wgmma_product.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-builtin-memcpy)

# Device code reads the same bytes as several types, and uses nvcc's `#pragma unroll`.
target_compile_definitions(inlay_sim INTERFACE $<$<COMPILE_LANGUAGE:CXX>:INLAY_SIMULATED>)
target_compile_options(
  inlay_sim INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include inlay/sim/builtins.hpp>"
                      "$<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing;-Wno-unknown-pragmas>")
inlay_own_target(inlay_sim)
inlay_publish(sim)
