warpsim_part(python
  SOURCES hooks.cpp installation.cpp
  PUBLIC warpsim::support
  PRIVATE fmt::fmt)
warpsim_embed(warpsim_python startup.inc "*.py" UNDER startup)
target_compile_definitions(warpsim_python PRIVATE WARPSIM_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
