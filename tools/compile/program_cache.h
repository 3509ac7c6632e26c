// What a build with nvcc and one with gcc have in common: the program comes from the cache while
// nothing that it was made from has changed.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "shared/support/cache.h"
#include "shared/support/files.h"
#include "shared/support/process.h"
#include "tools/compile/build.h"

namespace warpsim::compile {

/// Everything that decides what a compiler makes, apart from the contents of files: its `words`,
/// the releases of its `tools`, the current folder, and the environment's `variables` besides those
/// that gcc reads.
std::string recipe_of(std::vector<std::string> words, const std::vector<std::string>& tools,
                      std::initializer_list<const char*> variables = {});

struct Product {
  std::string name;
  bool is_executable = true;
  std::string recipe;
};

struct BuildLog {
  std::string warnings;
  std::vector<std::string> files_read;
};

/// Makes the file at `path`, and keeps all others in `build_folder`.
using Maker = std::function<BuildLog(const TemporaryFolder& build_folder, const std::string& path)>;

/// Throws an Error for an input that cannot be read.
void require_readable(const std::vector<std::string>& inputs);

/// The product from the cache, or else from `make`.
Program find_or_make(const BuildRequest& request, const Product& product, const Cache& cache,
                     const Maker& make);

}  // namespace warpsim::compile
