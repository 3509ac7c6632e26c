warpsim_part(compile
  SOURCES
    architectures.cpp
    build.cpp
    dependencies.cpp
    directives.cpp
    gcc.cpp
    gcc_build.cpp
    gcc_flags.cpp
    libraries.cpp
    nvcc_flags.cpp
    old_code.cpp
    program_cache.cpp
    shell_guard.cpp
    toolkit.cpp
  PUBLIC warpsim::support
  PRIVATE fmt::fmt Threads::Threads)
# tools/setup.sh puts nvdisasm into .toolkit where the machine's toolkit lacks it.
set_property(SOURCE toolkit.cpp PROPERTY COMPILE_DEFINITIONS
  "WARPSIM_BUILD_NVCC=\"${CUDAToolkit_NVCC_EXECUTABLE}\""
  "WARPSIM_OWN_NVDISASM=\"${PROJECT_SOURCE_DIR}/.toolkit/bin/nvdisasm\"")
target_compile_definitions(warpsim_compile PRIVATE WARPSIM_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})

# The headers for old sources lie beside the libraries, where a build's dependency files can keep
# naming them.
foreach(header calls.h functors.h properties.h)
  configure_file("old/${header}" "${WARPSIM_LIB_DIR}/old/${header}" COPYONLY)
endforeach()
file(RELATIVE_PATH libraries_from_program "${WARPSIM_BIN_DIR}" "${WARPSIM_LIB_DIR}")
set_source_files_properties(libraries.cpp PROPERTIES
  COMPILE_DEFINITIONS "WARPSIM_LIBRARY_FOLDER=\"${libraries_from_program}\"")
