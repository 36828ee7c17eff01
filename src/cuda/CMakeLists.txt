if(INLAY_WITH_CUDA)
  inlay_add_part(cuda cublas.cpp device.cpp driver.cpp kernel.cpp library.cpp memory.cpp nvrtc.cpp stream.cpp)
else()
  inlay_add_part(cuda absent.cpp library.cpp)
endif()
set_source_files_properties(library.cpp PROPERTIES COMPILE_DEFINITIONS
                                                   INLAY_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
