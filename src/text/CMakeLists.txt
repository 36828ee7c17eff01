inlay_add_part(text text.cpp)
target_link_libraries(inlay_text_objects PRIVATE fmt::fmt-header-only)
