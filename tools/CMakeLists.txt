add_subdirectory(analysis)
add_subdirectory(report)
add_subdirectory(compile)
add_subdirectory(cli)
