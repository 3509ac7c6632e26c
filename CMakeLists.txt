cmake_minimum_required(VERSION 3.22)
project(warpsim VERSION 0.1.0 LANGUAGES CXX)

option(WARPSIM_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
include(CTest)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(BuildSettings)
include(Dependencies)
include(Parts)

add_subdirectory(shared)
add_subdirectory(sim)
add_subdirectory(cuda)
add_subdirectory(tools)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
