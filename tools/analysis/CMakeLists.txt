warpsim_part(analysis
  SOURCES
    access_advice.cpp
    advice.cpp
    branch_advice.cpp
    breach.cpp
    budget.cpp
    buffer_comparison.cpp
    comparison.cpp
    copy_time.cpp
    flow.cpp
    kernel_summary.cpp
    line_costs.cpp
    occupancy.cpp
    pairing.cpp
    profiled_gpu.cpp
    saving.cpp
    selects.cpp
    source_lines.cpp
    timeline.cpp
    trace_rows.cpp
    waivers.cpp
  PUBLIC warpsim::profile
  PRIVATE warpsim::gpu warpsim::import)
