warpsim_part(memory
  SOURCES
    arena.cpp
    device_heap.cpp
    global_memory.cpp tensor_map.cpp
  PUBLIC warpsim::support)
