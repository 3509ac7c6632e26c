warpsim_part(import
  SOURCES
    console_export.cpp
    convert.cpp
    counters.cpp
    csv_export.cpp
    kernel_name.cpp
    load.cpp
    numbers.cpp
  PUBLIC warpsim::profile
  PRIVATE fmt::fmt)
