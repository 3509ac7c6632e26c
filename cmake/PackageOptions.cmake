# CPack reads this for each kind of package.
if(CPACK_GENERATOR STREQUAL "DEB")
  # dpkg-shlibdeps would insist on NVIDIA's driver, which only measuring needs.
  include("${CPACK_WARPSIM_LIBRARIES}")
  set(packages libc6 libstdc++6)
  foreach(library IN LISTS libraries)
    file(REAL_PATH "${library}" file)
    cmake_path(GET file FILENAME name)
    execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner
      COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    list(APPEND packages "${package}")
  endforeach()
  list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
endif()
