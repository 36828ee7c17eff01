# Finds what each part needs, and sets INLAY_WITH_CUDA, INLAY_WITH_SIM, INLAY_WITH_HOST and INLAY_WITH_LUA to 0 or 1.

# Settles INLAY_WITH_<part> from the option INLAY_<part> and the variables that say what was FOUND.
function(inlay_settle part)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NEEDS" "FOUND")
  set(with 1)
  foreach(found IN LISTS arg_FOUND)
    if(NOT ${found})
      set(with 0)
    endif()
  endforeach()
  if(NOT INLAY_${part})
    set(with 0)
  elseif(NOT with AND INLAY_${part} STREQUAL "AUTO")
    message(STATUS "Inlay: INLAY_${part} is off, as it needs ${arg_NEEDS}")
  elseif(NOT with)
    message(FATAL_ERROR "INLAY_${part} needs ${arg_NEEDS}. Install what is missing, or pass -DINLAY_${part}=OFF.")
  endif()
  set(INLAY_WITH_${part} ${with} PARENT_SCOPE)
endfunction()

if(INLAY_CUDA)
  find_package(CUDAToolkit 12.0 QUIET)
endif()
inlay_settle(CUDA FOUND CUDAToolkit_FOUND CUDA_nvrtc_LIBRARY CUDA_cublas_LIBRARY
             NEEDS "the CUDA toolkit, 12.0 or later, with NVRTC and cuBLAS")

if(INLAY_SIM)
  find_package(Boost 1.71 QUIET CONFIG COMPONENTS context)
endif()
inlay_settle(SIM FOUND Boost_FOUND NEEDS "Boost.Context (libboost-context-dev)")

if(INLAY_HOST)
  find_package(Threads QUIET)
  find_package(OpenMP QUIET COMPONENTS CXX)
  find_package(fmt QUIET CONFIG)
  find_package(nlohmann_json QUIET CONFIG)
  find_package(CLI11 QUIET CONFIG)
endif()
inlay_settle(HOST FOUND Threads_FOUND OpenMP_CXX_FOUND fmt_FOUND nlohmann_json_FOUND CLI11_FOUND
             NEEDS "OpenMP, fmt, nlohmann-json and CLI11 (libfmt-dev nlohmann-json3-dev libcli11-dev)")

if(INLAY_LUA AND INLAY_WITH_HOST)
  find_package(Lua 5.4 EXACT QUIET)
endif()
inlay_settle(LUA FOUND INLAY_WITH_HOST LUA_FOUND NEEDS "the host library and Lua 5.4 (liblua5.4-dev)")
