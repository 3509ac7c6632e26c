# Finds a CUDA toolkit of version 12 or later, in the order of tools/setup.sh. No GPU is needed.
# -DCUDAToolkit_ROOT=FOLDER chooses one.

function(warpsim_is_recent_nvcc result nvcc)
  execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(NOT banner MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
    message(STATUS "Passing over ${nvcc}: it is not of CUDA 12 or later")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(warpsim_find_nvcc result)
  if(CUDAToolkit_ROOT)
    set(folders "${CUDAToolkit_ROOT}/bin")
  elseif(DEFINED ENV{CUDAToolkit_ROOT})
    set(folders "$ENV{CUDAToolkit_ROOT}/bin")
  else()
    set(home /usr/local/cuda)
    if(NOT "$ENV{CUDA_HOME}" STREQUAL "")
      set(home "$ENV{CUDA_HOME}")
    endif()
    cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST folders)
    list(APPEND folders "${home}/bin" "${PROJECT_SOURCE_DIR}/.toolkit/bin")
  endif()
  foreach(folder IN LISTS folders)
    set(recent TRUE)
    if(EXISTS "${folder}/nvcc")
      warpsim_is_recent_nvcc(recent "${folder}/nvcc")
      if(recent)
        set(${result} "${folder}/nvcc" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  list(JOIN folders " " searched)
  message(FATAL_ERROR
    "warpsim needs nvcc of CUDA 12 or later (but no GPU), and there is none in: ${searched}\n"
    "tools/setup.sh installs one. If you have one, put its bin folder on PATH, or set CUDA_HOME "
    "or -DCUDAToolkit_ROOT to its folder.")
endfunction()

# A build folder keeps its toolkit, as it keeps its compiler.
if(NOT EXISTS "${CUDAToolkit_NVCC_EXECUTABLE}")
  warpsim_find_nvcc(nvcc)
  set(CUDAToolkit_NVCC_EXECUTABLE "${nvcc}" CACHE FILEPATH "NVIDIA's CUDA compiler" FORCE)
endif()

find_package(CUDAToolkit 12)
if(NOT CUDAToolkit_FOUND)
  message(FATAL_ERROR
    "${CUDAToolkit_NVCC_EXECUTABLE} comes without the CUDA runtime's headers or library.\n"
    "Add them (conda-forge's package is cuda-cudart-dev), or choose another toolkit with "
    "-DCUDAToolkit_ROOT in a new build folder.")
endif()
if(CUDAToolkit_VERSION VERSION_LESS 12.1)
  message(WARNING "Some builds of CUDA 12.0 crash in ptxas on -lineinfo. Prefer a later toolkit.")
endif()
