# The tables that differ between toolkits are read from the one that was found.

# write_table(FILE ROW...)
function(write_table file)
  string(JOIN "\n" rows ${ARGN})
  string(REPLACE "<end>" ";" rows "${rows}")
  file(CONFIGURE OUTPUT "${file}" CONTENT "${rows}\n")
endfunction()

# read_header(VARIABLE NAME): empty for one that the toolkit lacks.
function(read_header variable name)
  find_file(path "${name}" PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
  set(text "")
  if(path)
    file(READ "${path}" text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  endif()
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# The functions of NVIDIA's runtime library.
execute_process(
  COMMAND "${CMAKE_NM}" --dynamic --defined-only "${CUDA_cudart_LIBRARY}"
  OUTPUT_VARIABLE symbols
  COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${CUDA_cudart_LIBRARY}")
string(REGEX MATCHALL " [TW] (__)?cuda[A-Za-z0-9_]+" functions "${symbols}")
list(TRANSFORM functions REPLACE "^ [TW] " "")

# Those of the driver. Each version of each has a type that is named after its release, and the
# second version has the symbol NAME_v2.
set(releases cuGetExportTable:3000 cuProfilerInitialize:4000 cuProfilerStart:4000 cuProfilerStop:4000)
foreach(name cudaTypedefs.h cudaGLTypedefs.h cudaEGLTypedefs.h cudaVDPAUTypedefs.h)
  read_header(header ${name})
  string(REGEX MATCHALL "\\* ?PFN_cu[A-Za-z0-9]+_v[0-9]+\\)" types "${header}")
  list(TRANSFORM types REPLACE "^.*PFN_(.+)_v([0-9]+).$" "\\1:\\2")
  list(APPEND releases ${types})
endforeach()
list(REMOVE_DUPLICATES releases)
list(SORT releases COMPARE NATURAL)
set(versions)
foreach(release ${releases})
  string(REGEX MATCH "(.+):(.+)" release "${release}")
  set(symbol "${CMAKE_MATCH_1}")
  math(EXPR count_of_${symbol} "${count_of_${symbol}} + 1")
  if(count_of_${symbol} GREATER 1)
    string(APPEND symbol "_v${count_of_${symbol}}")
  endif()
  list(APPEND functions "${symbol}")
  list(APPEND versions "{\"${CMAKE_MATCH_1}\", ${CMAKE_MATCH_2}, \"${symbol}\"},")
endforeach()
write_table(driver_versions.inc ${versions})

# The driver's names for a default stream for each thread.
read_header(header cuda.h)
string(REGEX MATCHALL "__CUDA_API_PT(DS|SZ)\\(cu[A-Za-z0-9_]+\\)" per_thread "${header}")
list(TRANSFORM per_thread REPLACE "^.*PTDS\\((.+).$" "\\1_ptds")
list(TRANSFORM per_thread REPLACE "^.*PTSZ\\((.+).$" "\\1_ptsz")
string(REGEX MATCHALL "CUDAAPI cu[A-Za-z0-9_]+_pt(ds|sz)" earlier "${header}")
list(TRANSFORM earlier REPLACE "^CUDAAPI " "")
list(APPEND per_thread ${earlier})
list(REMOVE_DUPLICATES per_thread)
list(TRANSFORM per_thread REPLACE "^(.+)(_pt..)$" "PER_THREAD(\\1, \\2)<end>")
write_table(per_thread_functions.inc ${per_thread})

list(REMOVE_DUPLICATES functions)
list(TRANSFORM functions REPLACE "^(.+)$" "EXPORTED(\\1)")
write_table(exported_functions.inc ${functions})

# The enumerators of CUresult.
string(REGEX MATCHALL "CUDA_(SUCCESS|ERROR_[A-Z_0-9]+) *= *[0-9]+" errors "${header}")
list(TRANSFORM errors REPLACE "^([A-Z_0-9]+) *= *([0-9]+)$" "{\\2, \"\\1\"},")
write_table(driver_error_names.inc ${errors})
