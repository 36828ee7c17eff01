inlay_add_library(reference bound.cpp dot.cpp element.cpp judge.cpp matrix.cpp random.cpp solve.cpp
                  exact.cpp fused.cpp
                  solve_matrices.cpp)
