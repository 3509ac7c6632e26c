#include "sim/cuda/devices.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "shared/support/bits.h"
#include "shared/support/files.h"
#include "shared/support/language.h"
#include "shared/support/text.h"
#include "sim/cuda/call_site.h"
#include "sim/cuda/caller.h"
#include "sim/cuda/mistakes.h"

namespace warpsim::cuda {
namespace {

struct AttributeName {
  int id;
  std::string_view name;
};

/// One attribute may have several names.
constexpr auto kAttributeNames = std::to_array<AttributeName>({
#include "sim/cuda/attribute_names.inc"
});

/// The driver moves a size into these bounds, and rounds it up to the unit.
struct SizeRule {
  uint64_t least;
  uint64_t most;
  uint64_t unit;

  uint64_t apply(uint64_t value) const {
    return std::min(round_up(std::clamp(value, least, most), unit), most);
  }
};

// As measured on an H100.
constexpr SizeRule kStackRule{0, 523'712, 16};
constexpr SizeRule kHeapRule{4 << 20, 17'681'179'680, 64 << 10};
constexpr SizeRule kPrintfRule{512 << 10, uint64_t{2} << 30, 256};
constexpr uint64_t kPrintfBytesPerSm = 64 << 10;
constexpr uint64_t kLeastPendingLaunches = 32;
constexpr uint64_t kDefaultPendingLaunches = 2048;
constexpr uint64_t kDefaultL2FetchBytes = 64;
constexpr uint64_t kL2Ways = 16;
constexpr uint64_t kDefaultPersistingWays = 3;

uint64_t l2_bytes_of(const gpu::Gpu& gpu) { return gpu.attribute("L2CacheSize").value_or(0); }

uint64_t persisting_bytes_for(const gpu::Gpu& gpu, uint64_t wanted) {
  constexpr uint32_t kAmpere = 80;
  require(gpu.architecture.number() >= kAmpere, Status::UnsupportedLimit);
  const uint64_t most = gpu.attribute("MaxPersistingL2CacheSize").value_or(0);
  require(wanted <= (most != 0 ? most : l2_bytes_of(gpu)));
  return round_up(wanted, std::max<uint64_t>(l2_bytes_of(gpu) / kL2Ways, 1));
}

uint64_t default_of(const gpu::Gpu& gpu, Limit limit) {
  switch (limit) {
    case Limit::PrintfBytes:
      return kPrintfBytesPerSm * gpu.sm_count;
    case Limit::PendingLaunches:
      return kDefaultPendingLaunches;
    case Limit::L2FetchBytes:
      return kDefaultL2FetchBytes;
    case Limit::PersistingL2Bytes:
      return gpu.attribute("MaxPersistingL2CacheSize").value_or(0) == 0
                 ? 0
                 : l2_bytes_of(gpu) / kL2Ways * kDefaultPersistingWays;
    default:
      throw Refusal{Status::UnsupportedLimit};
  }
}

[[noreturn]] void refuse_late_limit(std::string_view function) {
  refuse_with_note("cudaDeviceSetLimit",
                   fmt::format("a kernel that uses {} has been launched already", function),
                   "Set the limit before the first such launch.");
}

}  // namespace

std::optional<uint32_t> carve_out_percent_of(CacheConfig config) {
  constexpr std::array<std::optional<uint32_t>, 4> kPercents = {std::nullopt, 100, 0, 50};
  return kPercents[static_cast<size_t>(config)];
}

device::Device& Devices::at(int64_t number, Status status) const {
  require(number >= 0 && number < count(), status);
  return system_.devices()[number];
}

device::Device& Devices::current() const {
  return system_.devices()[is_driver_call() ? require_context().device : current_device()];
}

uint32_t Devices::checked_choice(int number) const {
  if (number >= count()) {
    refuse_with_note("cudaSetDevice", fmt::format("there is no GPU {}", number),
                     "They are numbered from 0. --gpu-count N simulates N of them.",
                     Status::InvalidDevice);
  }
  return at(number).number();
}

uint64_t Devices::allocate(device::Heap::Request request, std::string_view origin) const {
  request.call = call_site_if_checked();
  request.owner = current_context();
  origin = call_name(origin);
  // A script's author has never seen the call that a package makes.
  const std::string place =
      language_of(request.call.file) == Language::Python
          ? file_name(request.call.file) + ":" + std::to_string(request.call.line)
          : "";
  const std::optional<uint64_t> address = heap().allocate(request, place.empty() ? origin : place);
  if (!address) {
    refuse_allocation(origin, request.bytes);
  }
  return *address;
}

void Devices::synchronize_all() const {
  for (device::Device& one : system_.devices()) {
    one.synchronize();
  }
}

void Devices::require_no_fault(uint32_t device) const {
  if (const device::StickyError fault = at(device).fault()) {
    throw Refusal{status_of(fault), true};
  }
}

std::optional<int> Devices::attribute(int id, int device) const {
  const gpu::Gpu& described = at(device).gpu();
  std::optional<int> value;
  for (const AttributeName& row : kAttributeNames) {
    if (row.id == id && value.value_or(0) == 0) {
      value = described.attribute(row.name).value_or(0) + (row.name == "PciBusId" ? device : 0);
    }
  }
  return value;
}

std::array<char, 16> Devices::uuid(int device) const {
  std::array<char, 16> bytes{};
  ("warpsim " + at(device).gpu().id).copy(bytes.data(), bytes.size());
  bytes.back() = static_cast<char>(device);
  return bytes;
}

std::string Devices::pci_bus_id(int device) const {
  const auto part = [&](std::string_view name) {
    return at(device).gpu().attribute(name).value_or(0);
  };
  return fmt::format("{:04X}:{:02X}:{:02X}.0", part("PciDomainId"), part("PciBusId") + device,
                     part("PciDeviceId"));
}

int Devices::with_pci_bus_id(const char* text) const {
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned slot = 0;
  require(text != nullptr);
  if (std::sscanf(text, "%x:%x:%x", &domain, &bus, &slot) != 3) {
    domain = 0;
    require(std::sscanf(text, "%x:%x", &bus, &slot) == 2);
  }
  for (int device = 0; device < count(); ++device) {
    if (pci_bus_id(device) == fmt::format("{:04X}:{:02X}:{:02X}.0", domain, bus, slot)) {
      return device;
    }
  }
  throw Refusal{Status::InvalidDevice};
}

CacheConfig Devices::cache_config() {
  return settings_of_current().with([](const Settings& settings) { return settings.cache_config; });
}

void Devices::set_cache_config(CacheConfig config) {
  settings_of_current().with([&](Settings& settings) { settings.cache_config = config; });
}

uint64_t Devices::limit(Limit limit) {
  if (limit == Limit::StackBytes || limit == Limit::HeapBytes) {
    return limit == Limit::StackBytes ? current().stack_bytes() : current().heap_bytes();
  }
  return settings_of_current().with([&](Settings& settings) {
    return settings.limits.try_emplace(limit, default_of(gpu(), limit)).first->second;
  });
}

/// A GPU sets a stack aside for each thread that it can hold.
void Devices::set_stack_bytes(device::Device& device, uint64_t bytes) const {
  require(bytes <= kStackRule.most);
  const gpu::Gpu& described = device.gpu();
  const uint64_t threads =
      uint64_t{described.sm_count} * described.architecture.max_warps_per_sm() * kWarpSize;
  if (bytes > device.stack_bytes() &&
      bytes * threads > memory().free_device_bytes(device.number())) {
    refuse_with_note("A call that needs larger stacks",
                     fmt::format("there is no room for {} for each of the GPU's {}",
                                 byte_size(bytes), counted(threads, "thread")),
                     "Keep large arrays in global memory, not in a thread's own variables.",
                     Status::OutOfMemory);
  }
  device.set_stack_bytes(kStackRule.apply(bytes));
}

void Devices::set_limit(Limit limit, uint64_t value) {
  const Settings before = settings_of_current().get();
  switch (limit) {
    case Limit::StackBytes:
      return set_stack_bytes(current(), value);
    case Limit::HeapBytes:
      if (before.has_allocated) {
        refuse_late_limit("malloc");
      }
      return current().set_heap_bytes(kHeapRule.apply(value));
    case Limit::PrintfBytes:
      if (before.has_printed) {
        refuse_late_limit("printf");
      }
      value = kPrintfRule.apply(value);
      break;
    case Limit::SyncDepth:
      throw Refusal{Status::UnsupportedLimit};
    case Limit::PendingLaunches:
      value = std::max(value, kLeastPendingLaunches);
      break;
    case Limit::L2FetchBytes:
      require(value <= kLineBytes);
      break;
    case Limit::PersistingL2Bytes:
      value = persisting_bytes_for(gpu(), value);
      break;
  }
  settings_of_current().with([&](Settings& settings) { settings.limits[limit] = value; });
}

void Devices::fit_limits_to(const device::Kernel& kernel, uint32_t device) {
  if (kernel.resources().local_bytes > at(device).stack_bytes()) {
    set_stack_bytes(at(device), kernel.resources().local_bytes);
  }
  if (kernel.calls_out()) {
    settings_[device].with([&](Settings& settings) {
      settings.has_printed |= kernel.calls("vprintf");
      settings.has_allocated |= kernel.calls("malloc") || kernel.calls("__cudaCDP2Malloc");
    });
  }
}

void Devices::enable_peer(int peer) {
  require(&at(peer) != &current(), Status::PeerAccessUnsupported);
  require(!current().set_peer(peer, true), Status::PeerAccessAlreadyEnabled);
}

void Devices::disable_peer(int peer) {
  at(peer);
  current().synchronize();
  require(current().set_peer(peer, false), Status::PeerAccessNotEnabled);
}

void Devices::reset(uint32_t device) {
  at(device).reset();
  settings_[device].set({});
}

}  // namespace warpsim::cuda
