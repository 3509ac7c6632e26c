warpsim_part(numeric
  SOURCES
    approximate.cpp atomic.cpp bit_operations.cpp block_sum.cpp compare.cpp convert.cpp double.cpp
    float.cpp integer.cpp lane_function.cpp matrix.cpp sampling.cpp video.cpp warpgroup_bytes.cpp
  PUBLIC warpsim::support
  PRIVATE PkgConfig::highway)
target_compile_definitions(warpsim_numeric PRIVATE "${WARPSIM_HIGHWAY_TARGETS}")
