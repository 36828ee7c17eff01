inlay_add_library(npy cast.cpp dictionary.cpp dtype.cpp file.cpp header.cpp memory.cpp output_file.cpp reader.cpp
                  temporary.cpp LIBRARIES inlay_text_objects)

inlay_leave_unoptimised(dictionary.cpp file.cpp header.cpp memory.cpp output_file.cpp temporary.cpp)
