warpsim_tests(python_start SOURCES start_test.cpp LINK warpsim::end_to_end)

# The tests run only if the cache's `variable` names a Python that has the packages.
function(python_tests name source variable packages)
  if(${variable})
    warpsim_tests(${name} SOURCES ${source} LINK warpsim::end_to_end)
  else()
    set(lack "The tests of ${packages} need ${variable}; tools/test.sh sets it.")
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "Skipped. ${lack}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
  endif()
endfunction()

python_tests(python_kernels kernels_test.cpp WARPSIM_TEST_PYTHON "Numba and PyCUDA")
python_tests(python_triton triton_test.cpp WARPSIM_TEST_TRITON "Triton and PyTorch")
