#include "sim/api/loading.h"

#include <algorithm>
#include <cstdio>

#include "shared/support/files.h"
#include "sim/cuda/mistakes.h"

namespace warpsim::api {

enum class JitOptions::Name : uint32_t {
  MaxRegisters = 0,
  WallTime = 2,
  InfoLog = 3,
  InfoLogBytes = 4,
  ErrorLog = 5,
  ErrorLogBytes = 6,
  OptimizationLevel = 7,
};

namespace {

template <class Read>
binary::Image read_image(const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw cuda::CodeRefusal{cuda::Status::InvalidImage, error.diagnostic().cause};
  }
}

cuda::LibraryHandle handle_of(const void* library) {
  return static_cast<cuda::LibraryHandle>(address_of(library));
}

/// A library needs no context, so this is the thread's GPU whether it has one or not.
device::Device& device_of(State& state) { return state.devices.at(cuda::current_device()); }

}  // namespace

JitOptions::JitOptions(unsigned count, const void* names, void** values) : values_(values) {
  require(count == 0 || (names != nullptr && values != nullptr));
  names_.assign(static_cast<const Name*>(names), static_cast<const Name*>(names) + count);
}

void** JitOptions::find(Name name) const {
  const auto found = std::ranges::find(names_, name);
  return found == names_.end() ? nullptr : values_ + (found - names_.begin());
}

cuda::AssemblerOptions JitOptions::for_assembler() const {
  const auto number = [&](Name name) {
    void** const value = find(name);
    return value != nullptr ? std::optional<uint32_t>(address_of(*value)) : std::nullopt;
  };
  return {number(Name::MaxRegisters), number(Name::OptimizationLevel)};
}

// A link writes its log more than once, so the size stays that of the buffer while it is empty.
void JitOptions::write_log(Name buffer, Name size, const std::string& text) const {
  void** const room = find(buffer);
  void** const bytes = find(size);
  if (room == nullptr || *room == nullptr || bytes == nullptr) {
    return;
  }
  const auto most = static_cast<uint32_t>(address_of(*bytes));
  std::snprintf(static_cast<char*>(*room), most, "%s", text.c_str());
  if (!text.empty()) {
    *bytes = pointer_to(std::min<uint64_t>(most, text.size() + 1));
  }
}

void JitOptions::logging(const std::function<void()>& work) const {
  give(find(Name::WallTime), nullptr);
  write_log(Name::InfoLog, Name::InfoLogBytes, "");
  write_log(Name::ErrorLog, Name::ErrorLogBytes, "");
  try {
    work();
  } catch (const cuda::CodeRefusal& refusal) {
    write_log(Name::ErrorLog, Name::ErrorLogBytes, refusal.reason);
    cuda::refuse_with_note("Loading device code", "a GPU would refuse it too", refusal.reason,
                           refusal.status);
  }
}

binary::Image image_at(const void* start) {
  require(start != nullptr);
  return read_image([&] { return binary::Image::at(start); });
}

binary::Image image_of(std::string_view bytes) {
  return read_image([&] { return binary::Image(bytes); });
}

std::string bytes_of_file(const char* path) {
  require(path != nullptr);
  std::optional<std::string> bytes = try_read_file(path);
  if (!bytes) {
    cuda::refuse_with_note("Loading device code", "it cannot read " + std::string(path),
                           "A relative path starts at the folder in which the program runs.",
                           cuda::Status::FileNotFound);
  }
  return *std::move(bytes);
}

cuda::LibraryHandle load(State& state, const char* path, const void* start,
                         const JitOptions& options, const cuda::Context* context) {
  cuda::LibraryHandle handle{};
  options.logging([&] {
    binary::Image image = path != nullptr ? image_of(bytes_of_file(path)) : image_at(start);
    handle = state.libraries.add(
        cuda::assembled(std::move(image), state.devices.gpu(), options.for_assembler()),
        path != nullptr ? file_name(path) : "The loaded code", context);
  });
  return handle;
}

// Queued launches keep their kernels.
void unload(State& state, const void* library) {
  require(state.libraries.remove(handle_of(library)), cuda::Status::InvalidHandle);
}

void unload_module(State& state, const void* module) {
  require(state.libraries.is_module(handle_of(module)), cuda::Status::NotPermitted);
  unload(state, module);
}

const void* kernel_named(State& state, const void* library, const char* name) {
  require(name != nullptr);
  return state.libraries.kernel_named(device_of(state), handle_of(library), name);
}

unsigned count_kernels(State& state, const void* library) {
  return state.libraries.kernel_names(device_of(state), handle_of(library)).size();
}

void give_kernels(State& state, const void* library, void* kernels, unsigned room) {
  require(kernels != nullptr);
  const auto names = state.libraries.kernel_names(device_of(state), handle_of(library));
  for (size_t index = 0; index < std::min<size_t>(room, names.size()); ++index) {
    static_cast<const void**>(kernels)[index] = kernel_named(state, library, names[index].c_str());
  }
}

void give_variable(State& state, const void* library, const char* name, bool is_managed,
                   void* address, size_t* bytes) {
  require(name != nullptr && (address != nullptr || bytes != nullptr));
  const memory::Allocation variable =
      state.libraries.variable_named(device_of(state), handle_of(library), name);
  require(!is_managed || variable.kind == memory::MemoryKind::Managed, cuda::Status::NotFound);
  give(static_cast<uint64_t*>(address), variable.address);
  give(bytes, variable.bytes);
}

}  // namespace warpsim::api
