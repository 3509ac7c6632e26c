add_subdirectory(support)

# warpsim_tests(NAME SOURCES file... [LINK target...] [NEEDS target...])
#
# Builds the Catch2 program test_NAME and registers it as the CTest test NAME. NEEDS names targets
# that the tests run rather than link.
function(warpsim_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "SOURCES;LINK;NEEDS")
  add_executable(test_${name} ${tests_SOURCES})
  target_link_libraries(test_${name} PRIVATE warpsim::test_main ${tests_LINK})
  if(tests_NEEDS)
    add_dependencies(test_${name} ${tests_NEEDS})
  endif()
  # Optimizing assertions would double the build's time and gain nothing.
  target_compile_options(test_${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
endfunction()

# Each folder with a CMakeLists.txt holds the tests of the source folder of the same name.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
list(REMOVE_ITEM lists "${CMAKE_CURRENT_SOURCE_DIR}/support/CMakeLists.txt")
foreach(list IN LISTS lists)
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
