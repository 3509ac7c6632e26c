// One file of PTX. Reading it finds its variables and functions; a function's body is parsed only
// when asked for, so one kernel of a large module is cheap. Safe to use from many threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/ptx/syntax.h"

namespace warpsim::ptx {

/// Where a module's .global and .const variables were put, by name.
using VariableAddresses = std::unordered_map<std::string, uint64_t>;

class Module {
 public:
  /// `name` stands for the text in messages. Damaged PTX throws Error(BadInput) with its place.
  Module(std::string name, std::string text);
  Module(Module&& other) noexcept;
  Module& operator=(Module&& other) noexcept;
  ~Module();

  const std::string& name() const;
  const std::string& text() const;
  /// As in "9.0" and "sm_90".
  std::string_view version() const;
  std::string_view target() const;

  /// Those outside functions, of every space. Each name comes once. The ones to allocate are those
  /// of StateSpace::Global and Constant that are not external.
  const std::vector<Variable>& variables() const;
  /// Kernels and device functions. Each name comes once.
  const std::vector<Function>& functions() const;
  /// These give null where there is none.
  const Variable* find_variable(std::string_view name) const;
  const Function* find_function(std::string_view name) const;
  const Function* find_kernel(std::string_view name) const;
  /// The path that .file gives this number, or an empty one.
  std::string_view file(uint32_t number) const;

  /// Of a function that has a body. Throws as the constructor does.
  Body parse_body(const Function& function) const;
  /// The value of a pointer to one of functions(): not zero, and far from all memory.
  uint64_t address_of(const Function& function) const;
  const Function* function_at(uint64_t address) const;
  /// The device functions that an indirect call might reach. The first call parses every body.
  const std::vector<const Function*>& address_taken_functions() const;

  /// Writes what a variable starts as into `bytes`, which are as many as it has and already zero,
  /// so that a large array without an initializer is never touched. Throws Error(Unsupported) if
  /// the value holds the address of a variable that is not in `addresses`.
  void write_initial_value(const Variable& variable, const VariableAddresses& addresses,
                           std::span<std::byte> bytes) const;

  /// Throws Error(BadInput) for a place in the text.
  [[noreturn]] void fail(const Position& position, std::string cause) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpsim::ptx
