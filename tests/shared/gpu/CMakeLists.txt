warpsim_tests(gpu SOURCES clusters_test.cpp description_test.cpp launch_test.cpp LINK warpsim::gpu CUDA::toolkit)
