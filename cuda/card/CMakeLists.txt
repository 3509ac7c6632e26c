warpsim_part(card
  SOURCES card.cpp
  PUBLIC warpsim::profile
  PRIVATE warpsim::gpu fmt::fmt ${CMAKE_DL_LIBS})
target_include_directories(warpsim_card SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
