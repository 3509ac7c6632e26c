find_package(Catch2 REQUIRED)

warpsim_part(test_main SOURCES main.cpp PUBLIC Catch2::Catch2)
target_compile_options(warpsim_test_main PRIVATE -O0)
target_compile_definitions(warpsim_test_main PUBLIC
  WARPSIM_CATCH_VERSION=${Catch2_VERSION_MAJOR}
  WARPSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
