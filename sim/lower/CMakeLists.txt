warpsim_part(lower
  SOURCES
    constant_bank.cpp
    decode.cpp
    flow_graph.cpp
    layout.cpp
    link.cpp
    lower.cpp
    names.cpp
    operands.cpp
    origins.cpp
    reach.cpp
    registers.cpp
    shape.cpp
    shared_arrays.cpp
    translate.cpp
    verify.cpp
  PUBLIC warpsim::isa warpsim::ptx)
