#include "sim/device/module.h"

#include <algorithm>
#include <vector>

#include "shared/binary/image.h"
#include "shared/gpu/stand_in.h"
#include "shared/support/text.h"
#include "sim/device/grid_sync.h"
#include "sim/lower/lower.h"
#include "sim/ptx/link.h"

namespace warpsim::device {
namespace {

std::string architecture_flag(const Target& target) { return "-arch=" + target.name_for(""); }

void note_stand_in(const Module::Host& host, const Target& target) {
  if (const auto note = gpu::stand_in_note(host.gpu, target.number())) {
    host.recorder.add(*note);
  }
}

[[noreturn]] void refuse_without_ptx(const gpu::Gpu& gpu, const Target& target,
                                     const binary::Container& container, const std::string& name) {
  std::vector<std::string> targets;
  targets.reserve(container.entries.size());
  for (const binary::Entry& entry : container.entries) {
    targets.push_back(entry.target_name());
  }
  throw Error(DiagnosticKind::NoPtx,
              name + " has no PTX for the " + gpu.label + ", and PTX is what warpsim runs." +
                  (targets.empty() ? "" : " It only has code for " + listed(targets, "and") + "."),
              "Compile it with " + architecture_flag(target) +
                  ", which embeds PTX as well. A cubin gets its PTX where it is made under "
                  "`warpsim run`, so clear a cache that holds it from before.");
}

ptx::Module read_ptx(const gpu::Gpu& gpu, const Target& target, const binary::FatBinary& binary,
                     const std::string& name) {
  std::vector<std::string> texts = target.ptx_in(binary);
  if (texts.empty()) {
    refuse_without_ptx(gpu, target, binary.files().front(), name);
  }
  if (std::ranges::any_of(texts, [](const std::string& text) {
        return text.find(kGridSyncFunction) != std::string::npos;
      })) {
    texts.emplace_back(kGridSyncPtx);
  }
  const std::string label = name + " (PTX)";
  return {label, texts.size() == 1 ? std::move(texts.front()) : ptx::link(label, texts)};
}

bool needs_memory(const ptx::Variable& variable) {
  return !variable.external &&
         (variable.space == ptx::StateSpace::Global || variable.space == ptx::StateSpace::Constant);
}

std::string label_of(const ptx::Variable& variable) {
  const char* qualifier = variable.space == ptx::StateSpace::Constant ? "__constant__"
                          : variable.managed                          ? "__managed__"
                                                                      : "__device__";
  return std::string("the ") + qualifier + " variable " + readable_kernel_name(variable.name);
}

/// Writes only to the pages that need it, so that a large array stays uncommitted.
void zero(const memory::Allocation& allocation) {
  for (uint64_t offset = 0; offset < allocation.bytes; offset += memory::kHostPageBytes) {
    std::byte* first = allocation.host + offset;
    std::byte* end = first + std::min(memory::kHostPageBytes, allocation.bytes - offset);
    if (std::any_of(first, end, [](std::byte value) { return value != std::byte{0}; })) {
      std::fill(first, end, std::byte{0});
    }
  }
}

}  // namespace

std::vector<std::string> functions_defined_by(const std::string& ptx) {
  const ptx::Module module("A part of the link", ptx);
  std::vector<std::string> names;
  for (const ptx::Function& function : module.functions()) {
    if (function.body && function.linkage == ptx::Linkage::Visible) {
      names.emplace_back(function.name);
    }
  }
  return names;
}

Module::Variables::~Variables() {
  for (const auto& variable : own) {
    memory.free(variable.second.address);
  }
}

Module::Module(Host host, const binary::FatBinary& binary, const std::string& name,
               std::shared_ptr<const Module> twin)
    : host_(host),
      twin_(std::move(twin)),
      target_(host.gpu, host.settings),
      ptx_(read_ptx(host.gpu, target_, binary, name)),
      variables_{host.memory},
      machine_code_(host.settings, host.recorder, ptx_.text(), !binary.unlinked.empty()) {
  if (const auto* cubin = target_.best_in(binary.main, binary::EntryKind::Cubin)) {
    machine_code_.set_cubin(cubin->unpack());
    if (cubin->architecture != host.gpu.architecture.number()) {
      note_stand_in(host, target_);
    }
  }
  allocate_variables();
  write_initial_values();
}

void Module::allocate_variables() {
  for (const ptx::Variable& variable : ptx_.variables()) {
    if (!needs_memory(variable)) {
      continue;
    }
    if (variable.managed && twin_) {
      variables_.addresses.emplace(variable.name,
                                   twin_->variables_.addresses.at(std::string(variable.name)));
      continue;
    }
    const auto kind = variable.managed ? memory::MemoryKind::Managed : memory::MemoryKind::Device;
    const auto allocation = host_.memory.allocate(std::max<uint64_t>(variable.bytes, 1), kind,
                                                  label_of(variable), host_.device);
    if (!allocation) {
      throw Error(DiagnosticKind::BadInput,
                  "The " + host_.gpu.label + " has no room for " + label_of(variable) + " of " +
                      byte_size(variable.bytes) + ".",
                  "Make it smaller, or choose a GPU with more memory.");
    }
    variables_.addresses.emplace(variable.name, allocation->address);
    variables_.own.emplace(&variable, *allocation);
  }
}

void Module::write_initial_values() {
  for (const auto& [declared, allocation] : variables_.own) {
    ptx_.write_initial_value(*declared, variables_.addresses, {allocation.host, declared->bytes});
  }
}

std::optional<memory::Allocation> Module::variable(const std::string& mangled_name) const {
  const auto found = variables_.addresses.find(mangled_name);
  return found == variables_.addresses.end() ? std::nullopt : host_.memory.find(found->second);
}

void Module::reset() {
  const std::lock_guard lock(mutex_);
  for (const auto& entry : variables_.own) {
    zero(entry.second);
  }
  write_initial_values();
}

void Module::assemble_once() {
  if (machine_code_.has_cubin() || has_tried_assembling_) {
    return;
  }
  const std::string target = target_.name_for(ptx_.text());
  try {
    machine_code_.set_cubin(assemble(host_.settings, ptx_.text(), "-arch=" + target));
    note_stand_in(host_, target_);
  } catch (const Error& error) {
    if (error.diagnostic().kind == DiagnosticKind::BadInput) {
      throw;
    }
    host_.recorder.add(Diagnostic{
        .kind = DiagnosticKind::Note,
        .cause = "Register counts and occupancy are missing, as the program has no code for " +
                 target + " and none could be made. " + error.diagnostic().cause,
        .remedy = "Compile it with " + architecture_flag(target_) + "."});
  }
  has_tried_assembling_ = true;
}

/// Results depend on the listing whatever is counted, but only where a product may be fused.
std::unique_ptr<Kernel> Module::make_kernel(const std::string& mangled_name) {
  std::optional<KernelListing> listing;
  const auto read_listing = [&]() -> KernelListing& {
    if (!listing) {
      assemble_once();
      listing = machine_code_.listing_of(mangled_name);
    }
    return *listing;
  };
  std::optional<lower::FloatLines> lines;
  isa::Program program = lower::lower_kernel(ptx_, mangled_name, variables_.addresses,
                                             host_.settings.toolkit_includes, [&] {
                                               if (!lines && read_listing().code) {
                                                 lines = listing::float_lines_of(*listing->code);
                                               }
                                               return lines ? &*lines : nullptr;
                                             });
  assemble_once();
  return std::make_unique<Kernel>(
      *this, host_.gpu.architecture, *ptx_.find_kernel(mangled_name),
      binary::entry_of_ptx(ptx_.text()).architecture, std::move(program),
      machine_code_.resources_of(mangled_name),
      host_.settings.counts_machine_code() ? std::move(read_listing()) : KernelListing{});
}

std::shared_ptr<Kernel> Module::kernel(const std::string& mangled_name) {
  const std::lock_guard lock(mutex_);
  auto found = kernels_.find(mangled_name);
  if (found == kernels_.end()) {
    found = kernels_.emplace(mangled_name, make_kernel(mangled_name)).first;
  }
  return {shared_from_this(), found->second.get()};
}

std::shared_ptr<Kernel> Module::kernel_at(uint64_t address) {
  const ptx::Function* function = ptx_.function_at(address);
  return function != nullptr && function->is_kernel && function->body
             ? kernel(std::string(function->name))
             : nullptr;
}

}  // namespace warpsim::device
