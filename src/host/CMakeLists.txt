inlay_add_part(host choice.cpp context.cpp cublas_gemm.cpp cublas_linear.cpp gemm.cpp overlap.cpp panels.cpp placement.cpp
               solve.cpp solve_arguments.cpp solve_staging.cpp staging.cpp staging_plan.cpp transfer.cpp
               emulation.cpp item_passes.cpp validate.cpp)

# A part of its own, so that the C API can link it without the rest.
inlay_add_part(type_names type_names.cpp)

# A part of its own, so that tests without a GPU can link a double in its place.
inlay_add_part(own_gemm own_gemm.cpp own/batched.cpp own/pipelined.cpp own/repack.cpp own/signature.cpp
               own/tile_choice.cpp own/finish.cpp own/cost_model.cpp own/advantage.cpp own_solve.cpp own/solve_plan.cpp own_emulated.cpp own/emulation_panels.cpp
               own/item_passes.cpp)
