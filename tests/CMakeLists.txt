add_subdirectory(support)

add_custom_target(unit_tests)
add_custom_target(threaded_tests)

# warpsim_tests(NAME [THREADED] SOURCES file... [LINK target...] [NEEDS target...])
#
# Builds the Catch2 program test_NAME and registers it as the CTest test NAME. NEEDS names targets
# that the tests run rather than link. A test that runs no other program has the label `unit` and
# belongs to the target unit_tests; THREADED does the same for `threaded`.
function(warpsim_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "THREADED" "" "SOURCES;LINK;NEEDS")
  add_executable(test_${name} ${tests_SOURCES})
  target_link_libraries(test_${name} PRIVATE warpsim::test_main ${tests_LINK})
  if(tests_NEEDS)
    add_dependencies(test_${name} ${tests_NEEDS})
  endif()
  # Optimizing assertions would double the build's time and gain nothing.
  target_compile_options(test_${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200)

  set(labels "")
  if(NOT tests_NEEDS AND NOT warpsim::end_to_end IN_LIST tests_LINK)
    list(APPEND labels unit)
  endif()
  if(tests_THREADED)
    list(APPEND labels threaded)
  endif()
  foreach(label IN LISTS labels)
    add_dependencies(${label}_tests test_${name})
    set_property(TEST ${name} APPEND PROPERTY LABELS ${label})
  endforeach()
endfunction()

# Each folder with a CMakeLists.txt holds the tests of the source folder of the same name.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
list(REMOVE_ITEM lists "${CMAKE_CURRENT_SOURCE_DIR}/support/CMakeLists.txt")
foreach(list IN LISTS lists)
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
