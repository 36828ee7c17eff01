inlay_add_test(npy_test npy_test.cpp LIBRARIES inlay_npy)

# The reader is compiled again, with sanitizers.
set(reader cast.cpp dictionary.cpp dtype.cpp file.cpp header.cpp reader.cpp)
list(TRANSFORM reader PREPEND ${PROJECT_SOURCE_DIR}/src/npy/)
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
inlay_write_unit(${CMAKE_CURRENT_BINARY_DIR}/reader.cpp ${reader})
add_executable(npy_mutation_test ${CMAKE_CURRENT_BINARY_DIR}/reader.cpp fuzz.cpp mutation_test.cpp)
target_link_libraries(npy_mutation_test PRIVATE inlay_text_objects)
target_compile_options(npy_mutation_test PRIVATE ${sanitizers} -O0 -g1)
target_link_options(npy_mutation_test PRIVATE ${sanitizers})
inlay_own_target(npy_mutation_test)
add_test(NAME npy_mutation_test COMMAND npy_mutation_test)
set_tests_properties(npy_mutation_test PROPERTIES LABELS host)
