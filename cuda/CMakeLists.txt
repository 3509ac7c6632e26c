add_subdirectory(card)

# The measuring library is optional. It needs CUPTI's range profiler, which came with CUDA 12.6.
option(WARPSIM_CUPTI "Build the library behind `warpsim measure`, if the toolkit has CUPTI" ON)
get_filename_component(toolkit "${CUDAToolkit_BIN_DIR}" DIRECTORY)
find_path(WARPSIM_CUPTI_INCLUDE_DIR cupti_range_profiler.h NO_DEFAULT_PATH
  HINTS ${CUDAToolkit_INCLUDE_DIRS} "${toolkit}/extras/CUPTI/include")
get_filename_component(cupti "${WARPSIM_CUPTI_INCLUDE_DIR}" DIRECTORY)
set(folders "${cupti}/lib64" "${cupti}/lib" "${CUDAToolkit_LIBRARY_DIR}")
find_library(WARPSIM_CUPTI_LIBRARY cupti NO_DEFAULT_PATH HINTS ${folders})
find_library(WARPSIM_CHECKPOINT_LIBRARY checkpoint NO_DEFAULT_PATH HINTS ${folders})

if(WARPSIM_CUPTI AND WARPSIM_CUPTI_INCLUDE_DIR AND WARPSIM_CUPTI_LIBRARY
   AND WARPSIM_CHECKPOINT_LIBRARY AND TARGET CUDA::cuda_driver)
  add_subdirectory(measure)
else()
  message(STATUS "Building without CUPTI: everything works but measuring on a real GPU")
endif()
