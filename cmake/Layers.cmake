# Every build checks that includes point one way. CheckIncludes.cmake has the rules.
add_custom_target(warpsim_layers
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
    -P "${CMAKE_CURRENT_LIST_DIR}/CheckIncludes.cmake"
  COMMENT "Checking that includes point one way"
  VERBATIM)
add_dependencies(warpsim warpsim_layers)
