inlay_add_library(npy cast.cpp dictionary.cpp dtype.cpp file.cpp header.cpp output_file.cpp reader.cpp temporary.cpp
                  LIBRARIES inlay_text_objects)

# These never loop over elements, so they are not worth optimising.
set_source_files_properties(dictionary.cpp dtype.cpp file.cpp header.cpp output_file.cpp temporary.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)
