warpsim_part(launch
  SOURCES
    description.cpp
  PUBLIC warpsim::compile)
