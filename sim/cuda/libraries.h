// A program's device code: the fat binaries that nvcc's start-up code registers, and the modules
// and libraries that it loads itself. Either API takes any kernel's handle, which for a registered
// one is the address of its stub. Nothing is read until it is used. Safe from many threads.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "shared/binary/image.h"
#include "sim/cuda/contexts.h"
#include "sim/cuda/handles.h"
#include "sim/device/device.h"

namespace warpsim::cuda {

class Libraries {
 public:
  /// Outlives static destruction, and needs no GPU to have started.
  static Libraries& instance();

  LibraryHandle add_registered(const void* wrapper);
  void add_kernel(LibraryHandle handle, const void* stub, std::string name);
  void add_variable(LibraryHandle handle, const void* shadow, std::string name);
  /// The host reaches a __managed__ variable through a pointer that loading sets.
  void add_managed_variable(LibraryHandle handle, void** pointer, std::string name);

  /// `name` stands for it in messages. With a context it is a module, which ends with that.
  LibraryHandle add(binary::Image image, std::string name, const Context* context);
  /// False if there is no such library.
  bool remove(LibraryHandle handle);
  void forget(const Ownership& ending);

  bool has_kernel(const void* kernel);
  LibraryHandle library_of(const void* kernel);
  bool is_loaded(LibraryHandle handle);
  /// Refuses an unknown handle.
  bool is_module(LibraryHandle handle);

  /// These load the library on that GPU if need be. They throw an Error for that, and refuse an
  /// unknown handle or name.
  void load(device::Device& device, LibraryHandle handle);
  std::vector<std::string> kernel_names(device::Device& device, LibraryHandle handle);
  const void* kernel_named(device::Device& device, LibraryHandle handle, const std::string& name);
  std::shared_ptr<device::Kernel> kernel(device::Device& device, const void* kernel);
  memory::Allocation variable_named(device::Device& device, LibraryHandle handle,
                                    const std::string& name);
  memory::Allocation variable(device::Device& device, const void* symbol);

 private:
  struct Library {
    /// It has one of these two.
    const void* wrapper = nullptr;
    std::optional<binary::Image> image;
    std::string name;
    const Context* context = nullptr;
    std::vector<std::pair<void**, std::string>> managed;
    std::map<std::string, const void*> kernels;
    /// By the device's number.
    std::map<uint32_t, std::shared_ptr<device::Module>> modules;
  };

  struct Symbol {
    LibraryHandle library;
    std::string name;
  };

  /// These need the lock.
  uintptr_t next_handle();
  Library& at(LibraryHandle handle);
  const Symbol& symbol_of(const void* kernel);
  device::Module& module_of(device::Device& device, LibraryHandle handle);
  void drop_symbols(LibraryHandle handle);

  std::mutex mutex_;
  uintptr_t handles_given_ = 0;
  std::map<LibraryHandle, Library> libraries_;
  std::unordered_multimap<const void*, Symbol> kernels_;
  std::unordered_multimap<const void*, Symbol> variables_;
};

}  // namespace warpsim::cuda
