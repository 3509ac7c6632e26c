warpsim_part(report
  SOURCES
    advice_text.cpp
    budget_view.cpp
    comparison_buffers.cpp
    comparison_export.cpp
    comparison_parts.cpp
    comparison_summary.cpp
    comparison_tables.cpp
    comparison_view.cpp
    device_view.cpp
    diagnostic_view.cpp
    glossary.cpp
    gpu_export.cpp
    kernel_facts.cpp
    kernel_view.cpp
    occupancy_view.cpp
    page.cpp
    run_report.cpp
    sweep_csv.cpp
    sweep_view.cpp
    sweep_words.cpp
    table.cpp
    trace_values.cpp
    trace_view.cpp
    words.cpp
  PUBLIC warpsim::analysis warpsim::gpu warpsim::profile warpsim::sweep
  PRIVATE fmt::fmt)
