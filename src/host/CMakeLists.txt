inlay_add_part(host choice.cpp context.cpp cublas_gemm.cpp gemm.cpp overlap.cpp placement.cpp staging.cpp
               staging_plan.cpp transfer.cpp type_names.cpp validate.cpp)

# A part of its own, so that tests without a GPU can link a double in its place.
file(GLOB own_gemm_sources CONFIGURE_DEPENDS own_gemm*.cpp)
inlay_add_part(own_gemm ${own_gemm_sources})
target_link_libraries(inlay_own_gemm_objects PRIVATE fmt::fmt-header-only)
