warpsim_tests(import SOURCES import_test.cpp LINK warpsim::import)
target_compile_definitions(test_import PRIVATE WARPSIM_EXPORTS="${CMAKE_CURRENT_SOURCE_DIR}/exports/")
