#include "sim/cuda/linker.h"

#include <fmt/core.h>

#include "shared/support/text.h"
#include "sim/cuda/process.h"
#include "sim/device/module.h"
#include "sim/device/toolkit.h"

namespace warpsim::cuda {
namespace {

using binary::EntryKind;

std::string assemble(const device::Target& target, const std::string& ptx,
                     const AssemblerOptions& options, bool is_relocatable) {
  std::string flags = "-arch=" + target.name_for(ptx) + (is_relocatable ? " -c" : "");
  if (options.max_registers.value_or(0) != 0) {
    flags += fmt::format(" -maxrregcount {}", options.max_registers.value_or(0));
  }
  if (options.optimization_level) {
    flags += fmt::format(" -O{}", std::min(*options.optimization_level, 3U));
  }
  try {
    return device::assemble(settings(), ptx, flags);
  } catch (const Error& error) {
    if (error.diagnostic().kind != DiagnosticKind::BadInput) {
      throw;
    }
    throw CodeRefusal{Status::InvalidPtx, error.diagnostic().cause};
  }
}

[[noreturn]] void refuse_foreign(const binary::Container& container, const gpu::Gpu& gpu) {
  std::vector<std::string> targets;
  targets.reserve(container.entries.size());
  for (const binary::Entry& entry : container.entries) {
    targets.push_back(entry.target_name());
  }
  const bool is_text = targets.size() == 1 && container.entries.front().kind == EntryKind::Ptx;
  throw CodeRefusal{is_text ? Status::InvalidPtx : Status::NoKernelImage,
                    fmt::format("The code is for {}, which the {} does not run.",
                                targets.empty() ? "no GPU" : listed(targets, "and"), gpu.label)};
}

}  // namespace

void Linker::add(const binary::Image& image, const AssemblerOptions& own) {
  const device::Target target(gpu_, settings());
  Input input{target.ptx_in(image.code())};
  if (const binary::Entry* cubin = target.best_in(image.code().main, EntryKind::Cubin)) {
    input.cubin = cubin->unpack();
  } else if (input.texts.empty() || image.is_cubin()) {
    refuse_foreign(image.code().main, gpu_);
  } else {
    const AssemblerOptions options{
        own.max_registers ? own.max_registers : options_.max_registers,
        own.optimization_level ? own.optimization_level : options_.optimization_level};
    input.cubin = assemble(target, input.texts.front(), options, true);
  }
  inputs_.push_back(std::move(input));
  for (const std::string& text : inputs_.back().texts) {
    for (const std::string& name : device::functions_defined_by(text)) {
      if (!defined_.insert(name).second) {
        throw CodeRefusal{Status::InvalidSource, "Two parts of the link define " + name + "."};
      }
    }
  }
}

const std::string& Linker::complete() {
  if (inputs_.empty()) {
    add(binary::Image(".version 7.0\n.target sm_50\n.address_size 64\n"));
  }
  std::vector<std::string> texts;
  std::vector<std::string> cubins;
  for (const Input& input : inputs_) {
    texts.insert(texts.end(), input.texts.begin(), input.texts.end());
    cubins.push_back(input.cubin);
  }
  try {
    const std::string target =
        device::Target(gpu_, settings()).name_for(texts.empty() ? "" : texts.front());
    return result_ = binary::with_ptx(device::link(settings(), cubins, target), texts);
  } catch (const Error& error) {
    if (error.diagnostic().kind != DiagnosticKind::BadInput) {
      throw;
    }
    throw CodeRefusal{Status::InvalidSource, error.diagnostic().cause};
  }
}

binary::Image assembled(binary::Image image, const gpu::Gpu& gpu, const AssemblerOptions& options) {
  const device::Target target(gpu, settings());
  if (target.best_in(image.code().main, EntryKind::Cubin) != nullptr) {
    return image;
  }
  const std::vector<std::string> texts = target.ptx_in(image.code());
  if (texts.empty() || image.is_cubin()) {
    refuse_foreign(image.code().main, gpu);
  }
  if (texts.size() > 1 || settings().ptxas.empty()) {
    return image;
  }
  return binary::Image(binary::with_ptx(assemble(target, texts.front(), options, false), texts));
}

}  // namespace warpsim::cuda
