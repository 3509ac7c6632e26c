// Tells the files of CUDA, gcc, Numba and the system from the user's own files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsim {

/// `folders` are those of the toolkit in use.
bool is_library_path(std::string_view path, const std::vector<std::string>& folders);
/// Of Python's own library, or of any installed package.
bool is_installed_python_path(std::string_view path);

}  // namespace warpsim
