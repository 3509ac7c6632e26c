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
