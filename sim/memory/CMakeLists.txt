warpsim_part(memory
  SOURCES
    arena.cpp
    global_memory.cpp
  PUBLIC warpsim::shared)
