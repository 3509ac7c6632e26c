# warpsim's own cuBLAS, cuBLASLt, cuRAND and cuFFT. Each is built if the toolkit has its header.
set(folder "${WARPSIM_LIB_DIR}/libraries")

add_library(warpsim_library_calls STATIC EXCLUDE_FROM_ALL call.cpp)
target_link_libraries(warpsim_library_calls PUBLIC warpsim::libraries ${CMAKE_DL_LIBS})
target_include_directories(warpsim_library_calls SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

# vendor_library(NAME VERSION_MACRO UNSUPPORTED_STATUS HEADERS file... SOURCES file...
#                [PRIVATE_SYMBOLS name...])
#
# Every function of the headers exists, and so do those that NVIDIA's other libraries link.
function(vendor_library name version_macro unsupported_status)
  cmake_parse_arguments(PARSE_ARGV 3 library "" "" "HEADERS;SOURCES;PRIVATE_SYMBOLS")
  set(declarations "")
  foreach(header IN LISTS library_HEADERS)
    read_header(text ${header})
    string(APPEND declarations "${text}")
  endforeach()
  if(NOT declarations MATCHES "#define ${version_macro} +([0-9]+)")
    message(STATUS "Building without lib${name}: the toolkit lacks its headers")
    return()
  endif()
  set(major ${CMAKE_MATCH_1})
  string(REGEX MATCHALL "API[ \n]+${name}[A-Za-z0-9_]+ ?\\(" functions "${declarations}")
  list(TRANSFORM functions REPLACE "^API[ \n]+([A-Za-z0-9_]+).*$" "\\1")
  list(APPEND functions ${library_PRIVATE_SYMBOLS})
  list(REMOVE_DUPLICATES functions)
  list(TRANSFORM functions REPLACE "^(.+)$" "EXPORTED(\\1, ${unsupported_status})")
  write_table(${name}/functions.inc ${functions})
  set(exports "${CMAKE_CURRENT_BINARY_DIR}/${name}/exports.map")
  write_table("${exports}" "lib${name}.so.${major} { global: ${name}*<end> local: *<end> }<end>")

  set(target warpsim_${name})
  add_library(${target} SHARED ${library_SOURCES} unsupported_calls.cpp)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  target_link_libraries(${target} PRIVATE warpsim_library_calls)
  # Queued calls and graphs hold its code, so it has to outlast a dlclose.
  target_link_options(${target} PRIVATE
    "LINKER:--version-script=${exports}" LINKER:--no-undefined LINKER:-z,nodelete LINKER:-Bsymbolic)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name}
    SOVERSION ${major}
    LIBRARY_OUTPUT_DIRECTORY "${folder}"
    INSTALL_RPATH "$ORIGIN/../bundled"
    LINK_DEPENDS "${exports}")
  add_dependencies(warpsim_cudart ${target})
  install(TARGETS ${target} DESTINATION lib/warpsim/libraries COMPONENT program)
endfunction()

vendor_library(cublas CUBLAS_VER_MAJOR 15
  HEADERS cublas_api.h cublas.h cublasXt.h
  SOURCES cublas.cpp cublas_routines.cpp
  PRIVATE_SYMBOLS cublasSetEnvironmentMode)
vendor_library(cublasLt CUBLAS_VER_MAJOR 15
  HEADERS cublas_api.h cublasLt.h
  SOURCES cublas_lt.cpp cublas_lt_descriptors.cpp)
vendor_library(curand CURAND_VER_MAJOR 999 HEADERS curand.h SOURCES curand.cpp)
if(KISSFFT_INCLUDE_DIR)
  vendor_library(cufft CUFFT_VER_MAJOR 16
    HEADERS cufft.h cufftXt.h
    SOURCES cufft.cpp
    PRIVATE_SYMBOLS cufftXtMakePlanGuru64)
endif()
