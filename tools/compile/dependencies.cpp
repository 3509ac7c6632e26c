#include "tools/compile/dependencies.h"

#include <fmt/core.h>

#include <cctype>
#include <set>
#include <utility>

namespace warpsim::compile {
namespace {

/// With its last slash; empty for a bare name.
std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::set<std::string> header_folders(const std::vector<std::string>& inputs,
                                     const NvccFlags& flags) {
  std::set<std::string> folders;
  for (const std::string& input : inputs) {
    folders.insert(folder_of(input));
  }
  for (const char* name : {"-I", "-isystem"}) {
    for (const std::string& folder : values_of(flags, name)) {
      folders.insert(folder.ends_with('/') ? folder : folder + "/");
    }
  }
  return folders;
}

/// How an #include may have named the file.
std::set<std::string> spellings_of(const std::string& file, const std::set<std::string>& folders) {
  std::set<std::string> spellings = {file.substr(folder_of(file).size())};
  for (const std::string& folder : folders) {
    if (!folder.empty() && file.starts_with(folder)) {
      spellings.insert(file.substr(folder.size()));
    }
  }
  return spellings;
}

}  // namespace

std::vector<std::string> prerequisites_of(std::string_view rule) {
  std::vector<std::string> files;
  std::string word;
  bool past_target = false;
  for (size_t i = 0; i <= rule.size(); ++i) {
    const char letter = i < rule.size() ? rule[i] : '\n';
    const char next = i + 1 < rule.size() ? rule[i + 1] : '\0';
    if ((letter == '\\' && (next == ' ' || next == '#')) || (letter == '$' && next == '$')) {
      word += rule[++i];
    } else if (std::isspace(static_cast<unsigned char>(letter)) == 0 &&
               !(letter == '\\' && next == '\n')) {
      word += letter;
    } else if (!past_target) {
      past_target = std::exchange(word, {}).ends_with(':');
    } else if (!word.empty()) {
      files.push_back(std::exchange(word, {}));
    }
  }
  return files;
}

std::vector<std::string> files_to_watch(const std::vector<std::string>& read,
                                        const std::vector<std::string>& inputs,
                                        const NvccFlags& flags) {
  std::set<std::string> files(read.begin(), read.end());
  files.insert(inputs.begin(), inputs.end());

  const std::set<std::string> folders = header_folders(inputs, flags);
  for (const std::string& file : read) {
    for (const std::string& spelling : spellings_of(file, folders)) {
      for (const std::string& folder : folders) {
        files.insert(folder + spelling);
      }
    }
  }
  for (const std::string& folder : values_of(flags, "-L")) {
    for (const std::string& library : values_of(flags, "-l")) {
      files.insert(fmt::format("{}/lib{}.a", folder, library));
      files.insert(fmt::format("{}/lib{}.so", folder, library));
    }
  }
  return {files.begin(), files.end()};
}

}  // namespace warpsim::compile
