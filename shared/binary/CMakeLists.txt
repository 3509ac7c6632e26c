warpsim_part(binary
  SOURCES
    cubin.cpp
    decompress.cpp
    fat_binary.cpp
  PUBLIC warpsim::shared
  PRIVATE PkgConfig::lz4 PkgConfig::zstd)
