warpsim_part(observe
  SOURCES
    access_rules.cpp
    caveats.cpp
    counters.cpp
    follower.cpp
    listing.cpp
    patterns.cpp
    tracer.cpp
  PUBLIC warpsim::events warpsim::profile)
