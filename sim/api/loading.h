// Loading and linking device code as both APIs do: with options for the assembler, and its log.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/api/call.h"
#include "sim/cuda/linker.h"

namespace warpsim::api {

/// A program's two arrays of options, which are numbered alike in both APIs. Results go back into
/// that of the values, so it has to outlive this if any is asked for.
class JitOptions {
 public:
  JitOptions() = default;
  JitOptions(unsigned count, const void* names, void** values);

  cuda::AssemblerOptions for_assembler() const;
  /// Where `work` meets code that a GPU's driver refuses too, the log and a note say why.
  void logging(const std::function<void()>& work) const;

 private:
  enum class Name : uint32_t;

  /// Null if it is not given.
  void** find(Name name) const;
  void write_log(Name buffer, Name size, const std::string& text) const;

  std::vector<Name> names_;
  void** values_ = nullptr;
};

/// These two refuse what is no device code.
binary::Image image_at(const void* start);
binary::Image image_of(std::string_view bytes);
/// Refuses a file that cannot be read.
std::string bytes_of_file(const char* path);

/// A module of that context, or without one a library. Its code is in the file at `path`, or else
/// at `start`.
cuda::LibraryHandle load(State& state, const char* path, const void* start,
                         const JitOptions& options, const cuda::Context* context);
void unload(State& state, const void* library);
void unload_module(State& state, const void* module);

/// Any kernel's handle, as each API spells it.
const void* kernel_named(State& state, const void* library, const char* name);
void give_kernels(State& state, const void* library, void* kernels, unsigned room);
unsigned count_kernels(State& state, const void* library);
/// `address` or `bytes` may be null.
void give_variable(State& state, const void* library, const char* name, bool is_managed,
                   void* address, size_t* bytes);

}  // namespace warpsim::api
