# warpsim_part(NAME [SOURCES file...] [PUBLIC target...] [PRIVATE target...])
#
# Declares the current folder as the library warpsim::NAME. Includes are spelled from the project's
# root. A part without sources is headers only.
function(warpsim_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "SOURCES;PUBLIC;PRIVATE")
  set(target warpsim_${name})
  if(part_SOURCES)
    add_library(${target} STATIC ${part_SOURCES})
    target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}")
    target_link_libraries(${target} PUBLIC ${part_PUBLIC} PRIVATE ${part_PRIVATE})
  else()
    add_library(${target} INTERFACE)
    target_include_directories(${target} INTERFACE "${PROJECT_SOURCE_DIR}")
    target_link_libraries(${target} INTERFACE ${part_PUBLIC})
  endif()
  add_library(warpsim::${name} ALIAS ${target})
endfunction()

# warpsim_embed(TARGET OUTPUT PATTERN)
#
# Lets the target's sources #include "OUTPUT", which has a row {"stem", "content"}, for each text
# file that matches the pattern. It is written when CMake configures, so linters need no build.
function(warpsim_embed target output pattern)
  file(GLOB files CONFIGURE_DEPENDS "${pattern}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(rows "")
  foreach(file IN LISTS files)
    get_filename_component(stem "${file}" NAME_WLE)
    file(READ "${file}" content)
    string(APPEND rows "{\"${stem}\", R\"embedded(${content})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT "embedded/${output}" CONTENT "@rows@" @ONLY)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
endfunction()
