# cmake -DROOT=<include folder> -DHEADERS=<inlay/...;...> -DOUTPUT=<file> -P embed.cmake
# Writes the source that defines what jit/headers.hpp declares.

set(names "")
set(texts "")
foreach(name IN LISTS HEADERS)
  file(READ ${ROOT}/${name} text)

  # NVRTC finds a header in memory by the very text of the #include, so each gets its full name.
  cmake_path(GET name PARENT_PATH folder)
  string(REGEX MATCHALL "#include \"[^\"]+\"" includes "${text}")
  foreach(include IN LISTS includes)
    string(REGEX REPLACE "#include \"(.+)\"" "\\1" target "${include}")
    if(EXISTS ${ROOT}/${folder}/${target})
      cmake_path(SET target NORMALIZE ${folder}/${target})
    endif()
    string(REPLACE "${include}" "#include <${target}>" text "${text}")
  endforeach()

  string(APPEND names "    \"${name}\",\n")
  string(APPEND texts "R\"inlay(${text})inlay\",\n")
endforeach()
string(SHA256 hash "${names}${texts}")

file(WRITE ${OUTPUT} "// Written by src/jit/embed.cmake.
#include \"jit/headers.hpp\"

namespace inlay::detail::jit {
namespace {

constexpr const char* names[] = {
${names}};

constexpr const char* texts[] = {
${texts}};

}  // namespace

Headers embedded_headers() { return {names, texts, \"${hash}\"}; }

}  // namespace inlay::detail::jit
")
