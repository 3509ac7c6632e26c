warpsim_part(report
  SOURCES
    advice_text.cpp
    diagnostic_view.cpp
    glossary.cpp
    kernel_view.cpp
    page.cpp
    run_report.cpp
    words.cpp
  PUBLIC warpsim::profile
  PRIVATE warpsim::analysis fmt::fmt)
