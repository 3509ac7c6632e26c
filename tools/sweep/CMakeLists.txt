warpsim_part(sweep
  SOURCES
    axes.cpp
    json.cpp
    merge.cpp
    results.cpp
    shard.cpp
    spills.cpp
  PUBLIC warpsim::profile
  PRIVATE fmt::fmt)
