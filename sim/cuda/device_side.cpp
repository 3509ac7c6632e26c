// What a kernel queues runs after that kernel has ended, one thing after the other. That is an
// order which CUDA allows whatever the streams are, so they only tell `check` what is promised.
#include "sim/cuda/device_side.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <numeric>

#include "shared/support/bits.h"
#include "sim/cuda/process.h"
#include "sim/cuda/state.h"

namespace warpsim::cuda {
namespace {

using exec::DeviceCall;

constexpr int kSuccess = 0;
constexpr std::string_view kPrefix = "__cudaCDP2";
constexpr uint64_t kTailLaunch = 3;
constexpr uint64_t kFireAndForget = 4;
/// Those below stand for a block's or a thread's default stream.
constexpr uint64_t kFirstOwnHandle = 0x1000;
constexpr uint64_t kScratchBytes = 1 << 20;
constexpr uint64_t kScratchAlignment = 64;

class DeviceSide final : public device::NestedWork {
 public:
  DeviceSide(device::Device& device, const device::KernelLaunch& launch)
      : device_(device), module_(launch.kernel->module()) {}
  DeviceSide(const DeviceSide&) = delete;

  ~DeviceSide() override {
    for (const memory::Allocation& piece : scratch_) {
      device_.memory().free(piece.address);
    }
  }

  std::optional<uint64_t> call(std::string_view function, DeviceCall& call) override {
    if (function == "cudaGraphSetConditional") {
      call.store(call.argument(0), call.argument(1), sizeof(uint32_t));
      return 0;
    }
    if (!function.starts_with(kPrefix)) {
      return std::nullopt;
    }
    function.remove_prefix(kPrefix.size());
    const std::lock_guard lock(mutex_);
    try {
      return answer(function.substr(0, function.find("_ptsz")), call);
    } catch (const Refusal& refusal) {
      return last_error_of(call) = static_cast<int>(refusal.status);
    }
  }

  device::CommandGraph take_commands() override {
    std::ranges::stable_sort(queued_, {}, [](const Queued& one) {
      return std::pair(one.stream == kTailLaunch, one.block);
    });
    device::CommandGraph graph;
    // By block and handle: the last node of each stream, and the one that recorded each event.
    std::map<std::pair<uint64_t, uint64_t>, size_t> latest;
    bool is_in_tail = false;
    for (Queued& one : queued_) {
      const size_t own = graph.nodes.size();
      std::vector<size_t> after;
      for (const uint64_t handle : {one.stream, one.awaited_event}) {
        if (const auto found = latest.find({one.block, handle}); found != latest.end()) {
          after.push_back(found->second);
        }
      }
      if (one.stream == kTailLaunch) {
        after.resize(std::exchange(is_in_tail, true) ? 1 : own);
        std::iota(after.rbegin(), after.rend(), own - after.size());
      } else if (one.stream != kFireAndForget) {
        latest[{one.block, one.stream}] = own;
      }
      if (one.recorded_event != kNoEvent) {
        latest[{one.block, one.recorded_event}] = own;
      }
      graph.nodes.push_back({std::move(one.command), std::move(after)});
    }
    return graph;
  }

 private:
  static constexpr uint64_t kNoEvent = ~uint64_t{0};

  struct Queued {
    uint64_t stream;
    uint64_t block;
    device::Command command;
    uint64_t awaited_event = kNoEvent;
    uint64_t recorded_event = kNoEvent;
  };

  /// A launch whose arguments the kernel is about to write.
  struct PendingLaunch {
    KernelPtr kernel;
    LaunchShape shape;
  };

  int& last_error_of(const DeviceCall& call) { return last_errors_[{call.warp(), call.lane()}]; }

  std::optional<uint64_t> answer(std::string_view name, DeviceCall& call) {
    const auto give_int = [&](uint64_t value) {
      call.store(call.argument(0), value, sizeof(int));
      return kSuccess;
    };
    const auto error = static_cast<int>(call.argument(0));
    // clang-format off
    if (name == "GetParameterBufferV2") { return notify(call); }
    if (name == "LaunchDeviceV2") { return launch(call); }
    if (name == "MemcpyAsync") { return copy(call); }
    if (name == "MemsetAsync") { return fill(call); }
    if (name == "Malloc") { return allocate(call); }
    if (name == "Free") { return release(call); }
    if (name == "GetLastError") { return std::exchange(last_error_of(call), kSuccess); }
    if (name == "PeekAtLastError") { return last_error_of(call); }
    if (name == "GetErrorName") { return text(text_of(error).name); }
    if (name == "GetErrorString") { return text(text_of(error).description); }
    if (name == "GetDevice") { return give_int(device_.number()); }
    if (name == "RuntimeGetVersion") { return give_int(toolkit_version()); }
    // clang-format on
    if (name == "StreamCreateWithFlags" || name == "EventCreateWithFlags") {
      call.store(call.argument(0), next_handle_++, sizeof(uint64_t));
      return kSuccess;
    }
    if (name == "StreamWaitEvent") {
      queue(call, 0, device::Marker{});
      queued_.back().awaited_event = call.argument(1);
      return kSuccess;
    }
    if (name.starts_with("EventRecord")) {
      queue(call, 1, device::Marker{});
      queued_.back().recorded_event = call.argument(0);
      return kSuccess;
    }
    if (name == "StreamDestroy" || name == "EventDestroy") {
      return kSuccess;
    }
    return std::nullopt;
  }

  /// Device memory that lasts as long as the launch.
  uint64_t take_scratch(uint64_t bytes) {
    if (scratch_.empty() || scratch_used_ + bytes > kScratchBytes) {
      const auto piece = device_.memory().allocate(kScratchBytes, memory::MemoryKind::Device,
                                                   "the device runtime's buffer", device_.number());
      require(piece.has_value(), Status::OutOfMemory);
      scratch_.push_back(*piece);
      scratch_used_ = 0;
    }
    return scratch_.back().address +
           std::exchange(scratch_used_, round_up(scratch_used_ + bytes + 1, kScratchAlignment));
  }

  device::Region region_at(uint64_t address, uint64_t bytes) const {
    const auto region = device::locate(device_.memory(), {address}, {bytes});
    require(region && !region->pageable());
    return *region;
  }

  uint64_t text(std::string_view words) {
    const uint64_t address = take_scratch(words.size() + 1);
    std::memcpy(region_at(address, words.size()).host, words.data(), words.size());
    return address;
  }

  static Dim3 extent_in(const DeviceCall& call, size_t index) {
    Dim3 extent;
    require(call.argument_bytes(index).size() == sizeof extent);
    std::memcpy(&extent, call.argument_bytes(index).data(), sizeof extent);
    return extent;
  }

  uint64_t notify(const DeviceCall& call) {
    KernelPtr kernel = module_.kernel_at(call.argument(0));
    if (!kernel) {
      last_error_of(call) = static_cast<int>(Status::InvalidDeviceFunction);
      return 0;
    }
    const uint64_t buffer = take_scratch(kernel->declaration().parameter_bytes);
    pending_[buffer] = {std::move(kernel),
                        {extent_in(call, 1), extent_in(call, 2), call.argument(3)}};
    return buffer;
  }

  int queue(const DeviceCall& call, size_t stream_argument, device::Command command) {
    const uint64_t stream = call.argument(stream_argument);
    queued_.push_back({stream < kTailLaunch ? 0 : stream, call.warp().block, std::move(command)});
    return kSuccess;
  }

  int launch(const DeviceCall& call) {
    const auto entry = pending_.extract(call.argument(0));
    require(!entry.empty());
    const std::byte* buffer = region_at(entry.key(), 1).host;
    const auto& [kernel, shape] = entry.mapped();
    try {
      return queue(call, 1,
                   plan_launch(state().devices, {kernel, nullptr, shape},
                               {buffer, buffer + kernel->declaration().parameter_bytes}));
    } catch (const Refusal&) {
      throw Refusal{Status::InvalidConfiguration};
    }
  }

  int copy(const DeviceCall& call) {
    const uint64_t bytes = call.argument(2);
    return bytes == 0 ? kSuccess
                      : queue(call, 4,
                              device::Copy{region_at(call.argument(0), bytes),
                                           region_at(call.argument(1), bytes),
                                           {bytes}});
  }

  int fill(const DeviceCall& call) {
    const uint64_t bytes = call.argument(2);
    return bytes == 0 ? kSuccess
                      : queue(call, 3,
                              device::Fill{region_at(call.argument(0), bytes),
                                           {bytes},
                                           static_cast<uint8_t>(call.argument(1))});
  }

  int allocate(DeviceCall& call) {
    const auto address =
        device_.memory().allocate_in_heap(device_.number(), call.argument(1), device_.heap_bytes());
    call.store(call.argument(0), address.value_or(0), sizeof(uint64_t));
    require(address.has_value(), Status::OutOfMemory);
    return kSuccess;
  }

  int release(const DeviceCall& call) {
    require(call.argument(0) == 0 ||
            device_.memory().free_in_heap(device_.number(), call.argument(0)));
    return kSuccess;
  }

  device::Device& device_;
  device::Module& module_;
  std::mutex mutex_;
  std::vector<memory::Allocation> scratch_;
  uint64_t scratch_used_ = 0;
  uint64_t next_handle_ = kFirstOwnHandle;
  std::map<uint64_t, PendingLaunch> pending_;
  std::vector<Queued> queued_;
  std::map<std::pair<events::WarpId, unsigned>, int> last_errors_;
};

}  // namespace

std::unique_ptr<device::NestedWork> device_side_of(device::Device& device,
                                                   const device::KernelLaunch& launch) {
  return std::make_unique<DeviceSide>(device, launch);
}

}  // namespace warpsim::cuda
