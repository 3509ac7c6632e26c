warpsim_part(compile
  SOURCES
    build.cpp
    cache.cpp
    dependencies.cpp
    nvcc_flags.cpp
    toolkit.cpp
  PUBLIC warpsim::shared
  PRIVATE fmt::fmt Threads::Threads)
set_source_files_properties(toolkit.cpp PROPERTIES
  COMPILE_DEFINITIONS "WARPSIM_BUILD_NVCC=\"${CUDAToolkit_NVCC_EXECUTABLE}\"")
