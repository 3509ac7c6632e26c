warpsim_part(observe
  SOURCES
    access_rules.cpp
    counters.cpp
    patterns.cpp
  PUBLIC warpsim::events warpsim::profile)
