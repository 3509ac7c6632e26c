// What the driver does to device code before it is loaded: assembling PTX, and linking files of it.
// The result is a real cubin, which carries its PTX.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "shared/binary/image.h"
#include "shared/gpu/gpu.h"
#include "sim/cuda/status.h"

namespace warpsim::cuda {

struct AssemblerOptions {
  std::optional<uint32_t> max_registers;
  std::optional<uint32_t> optimization_level;
};

/// Thrown for code that a GPU's driver refuses too.
struct CodeRefusal {
  Status status;
  std::string reason;
};

class Linker {
 public:
  Linker(const gpu::Gpu& gpu, AssemblerOptions options) : gpu_(gpu), options_(options) {}

  /// Its own options come before the link's.
  void add(const binary::Image& image, const AssemblerOptions& own = {});
  /// It lives as long as the linker.
  const std::string& complete();

 private:
  struct Input {
    std::vector<std::string> texts;
    std::string cubin;
  };

  const gpu::Gpu& gpu_;
  const AssemblerOptions options_;
  std::vector<Input> inputs_;
  std::set<std::string> defined_;
  std::string result_;
};

/// `image`, with machine code for that GPU if it had none and ptxas is there to make it.
binary::Image assembled(binary::Image image, const gpu::Gpu& gpu, const AssemblerOptions& options);

}  // namespace warpsim::cuda
