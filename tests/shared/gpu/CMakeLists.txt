warpsim_tests(gpu SOURCES description_test.cpp launch_test.cpp LINK warpsim::gpu CUDA::toolkit)
