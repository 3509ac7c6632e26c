#include "sim/api/library_host.h"

#include <span>
#include <utility>

#include "sim/api/call.h"
#include "sim/cuda/call_site.h"

namespace warpsim::api {
namespace {

class Host final : public LibraryHost {
 public:
  int start() override {
    return call_device([](State& /*state*/) {});
  }

  int submit(cudaStream_t stream, device::LibraryCall call, bool waits) override {
    const std::string name = call.name;
    call.call = cuda::call_site();
    return call_device(
        [&](State& state) {
          if (waits) {
            state.streams.uncaptured(own(stream), name);
          }
          state.streams.enqueue(own(stream), {cuda::NodeType::Kernel, {}, std::move(call)});
          if (waits) {
            state.streams.synchronize(own(stream));
          }
        },
        name.c_str());
  }

  void wait(const char* function) override {
    call_device(
        [&](State& state) {
          state.captures.refuse_unsafe(function);
          state.devices.current().synchronize();
        },
        function);
  }

  bool is_device_memory(uint64_t address) override {
    bool is_there = false;
    call([&](State& state) { is_there = state.devices.memory().in_device_range(address); });
    return is_there;
  }

  void report(Diagnostic diagnostic) override {
    diagnostic.location = cuda::call_site();
    cuda::report(diagnostic);
  }
};

}  // namespace
}  // namespace warpsim::api

using namespace warpsim;
using namespace warpsim::api;

LibraryHost* warpsimLibraryHost() {
  static Host host;
  return &host;
}

int warpsimLibraryCall(const char* name, cudaStream_t stream, double flops, int pipe,
                       WarpsimRange* ranges, size_t count) {
  return call_device([&](State& state) {
    require(name != nullptr && flops >= 0 && (ranges != nullptr || count == 0));
    const std::span all(ranges, count);
    for (const WarpsimRange& range : all) {
      require(range.use != 0 && range.use <= static_cast<uint64_t>(device::Use::Update));
    }
    bool found_all = false;
    const auto find = [&](device::LibraryMemory& memory) {
      for (WarpsimRange& range : all) {
        range.host = memory.access(
            {"an operand", static_cast<device::Use>(range.use), range.address, range.bytes});
      }
      found_all = true;
    };
    const device::Ticket ticket = state.streams.submit(
        *state.streams.uncaptured(own(stream), name),
        device::LibraryCall{name, flops, cuda::checked(pipe, device::Pipe::TensorByte), find,
                            cuda::call_site_if_checked()});
    state.devices.scheduler().run_through(ticket);
    if (!found_all) {
      throw cuda::Refusal{cuda::Status::IllegalAddress, true};
    }
  });
}
