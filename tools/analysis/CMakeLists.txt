warpsim_part(analysis
  SOURCES
    access_advice.cpp
    advice.cpp
    branch_advice.cpp
    kernel_summary.cpp
  PUBLIC warpsim::profile)
