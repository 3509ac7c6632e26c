# Language level, warnings and output folders for every target.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The parts end up inside libraries that are guests in the user's process.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# A multiply and an add that the compiler fused would round differently from the GPU.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees overlapping copies in plain std::string concatenation (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Counting lanes is otherwise a library call. Every processor since 2008 has the instruction.
  # Tuned for any processor, GCC clears a small table with `rep stos`, which takes some hosts 40 ns.
  set(WARPSIM_SIM_OPTIONS -mpopcnt -mtune=znver2)
endif()
if(WARPSIM_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

# The replacement runtime stays in a folder of its own, where no loader finds it by accident.
set(WARPSIM_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(WARPSIM_LIB_DIR "${PROJECT_BINARY_DIR}/lib/warpsim")
