warpsim_part(check
  SOURCES
    checker.cpp
    findings.cpp
    launch_checker.cpp
    ordering.cpp
    race_finder.cpp
    shadow.cpp
  PUBLIC warpsim::shared warpsim::events warpsim::memory warpsim::profile
  PRIVATE fmt::fmt)
