inlay_add_library(npy cast.cpp dictionary.cpp dtype.cpp file.cpp header.cpp output_file.cpp reader.cpp temporary.cpp)
