warpsim_part(binary
  SOURCES
    cubin.cpp
    decompress.cpp
    fat_binary.cpp
    gcc_kernels.cpp
    image.cpp
  PUBLIC warpsim::support
  PRIVATE PkgConfig::lz4 PkgConfig::zstd)
