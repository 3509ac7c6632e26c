warpsim_part(libraries
  SOURCES
    blas_arguments.cpp
    blas_matrices.cpp
    blas_products.cpp
    blas_vectors.cpp
    openblas.cpp
    operand.cpp
    product.cpp
    random.cpp
  PUBLIC warpsim::support
  PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
set_property(SOURCE openblas.cpp PROPERTY COMPILE_DEFINITIONS
  "WARPSIM_OPENBLAS=\"${OPENBLAS_LIBRARY}\"")
if(KISSFFT_INCLUDE_DIR)
  target_sources(warpsim_libraries PRIVATE fourier.cpp)
  target_include_directories(warpsim_libraries SYSTEM PRIVATE "${KISSFFT_INCLUDE_DIR}")
endif()
