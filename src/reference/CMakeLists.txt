inlay_add_library(reference bound.cpp dot.cpp element.cpp judge.cpp matrix.cpp random.cpp solve.cpp
                  exact.cpp
                  solve_matrices.cpp)

# It has a private name in common with another file.
set_source_files_properties(judge.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
