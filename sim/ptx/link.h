// Joins the PTX of separately compiled files into the text of one module.
#pragma once

#include <string>
#include <vector>

namespace warpsim::ptx {

/// A name that is private to its file is changed where another file has it too, and source files
/// are numbered through. `name` stands for the texts in messages. Throws as Module does.
std::string link(const std::string& name, const std::vector<std::string>& texts);

}  // namespace warpsim::ptx
