// Sources that are compiled as a program runs: they get line information, and one that was never a
// file, or is one only for a moment, is kept in the cache for the report.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace warpsim::capture {

/// Whether the option of NVRTC's or nvJitLink's gives line information.
bool asks_for_lines(std::string_view option);

/// Texts by their names.
using Sources = std::map<std::string, std::string>;

/// `ptx` with its .file lines pointing to kept copies: of `sources`, and of the files in a folder
/// that a program has made for one compilation.
std::string with_kept_sources(std::string ptx, const Sources& sources);

}  // namespace warpsim::capture
