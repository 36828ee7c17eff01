inlay_add_library(npy cast.cpp dictionary.cpp dtype.cpp file.cpp header.cpp output_file.cpp reader.cpp temporary.cpp)

# These never loop over elements, and fmt compiles far faster this way.
set_source_files_properties(dictionary.cpp dtype.cpp file.cpp header.cpp output_file.cpp temporary.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)
