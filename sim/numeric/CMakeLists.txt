warpsim_part(numeric
  SOURCES
    approximate.cpp atomic.cpp bit_operations.cpp compare.cpp convert.cpp double.cpp float.cpp
    integer.cpp lane_function.cpp video.cpp
  PUBLIC warpsim::shared)
