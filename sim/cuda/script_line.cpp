#include "sim/cuda/script_line.h"

#include <dlfcn.h>

#include <algorithm>
#include <memory>
#include <string_view>

#include "shared/support/library_paths.h"

namespace warpsim::cuda {
namespace {

/// The part of CPython's public interface that is needed, found in the process. Python 3.10 has
/// all of it.
class Interpreter {
 public:
  /// Another Python thread could hold the GIL while it waits for a lock that the caller holds.
  bool can_take_gil() const {
    if (!complete_ || is_initialized_() == 0) {
      return false;
    }
    void* const thread = this_thread_();
    return thread != nullptr &&
           (holds_gil_() != 0 ||
            (first_thread_(interpreter_of_(thread)) == thread && next_thread_(thread) == nullptr));
  }

  SourceLocation innermost_own_line() const {
    const int gil = take_gil_();
    // A collection could run a finalizer that calls CUDA.
    const bool was_collecting = stop_collecting_() != 0;
    SourceLocation line;
    for (Object frame = owned(frame_of_(this_thread_())); frame && !line.known();
         frame = owned(caller_of_(frame.get()))) {
      line = own_line_of(frame.get());
    }
    if (was_collecting) {
      start_collecting_();
    }
    release_gil_(gil);
    return line;
  }

 private:
  using Object = std::unique_ptr<void, void (*)(void*)>;

  template <class Function>
  Function* find(const char* name) {
    void* const address = dlsym(RTLD_DEFAULT, name);
    complete_ = complete_ && address != nullptr;
    return reinterpret_cast<Function*>(address);
  }

  Object owned(void* object) const { return {object, release_}; }

  SourceLocation own_line_of(void* frame) const {
    const Object name = owned(attribute_(owned(code_of_(frame)).get(), "co_filename"));
    const Object bytes = owned(name ? encode_path_(name.get()) : nullptr);
    if (!bytes) {
      return {};
    }
    const std::string_view file = text_of_(bytes.get());
    if (is_installed_python_path(file) || is_library_path(file, {})) {
      return {};
    }
    return {std::string(file), static_cast<uint32_t>(std::max(line_of_(frame), 0))};
  }

  bool complete_ = true;
  int (*is_initialized_)() = find<int()>("Py_IsInitialized");
  void* (*this_thread_)() = find<void*()>("PyGILState_GetThisThreadState");
  void* (*interpreter_of_)(void*) = find<void*(void*)>("PyThreadState_GetInterpreter");
  void* (*first_thread_)(void*) = find<void*(void*)>("PyInterpreterState_ThreadHead");
  void* (*next_thread_)(void*) = find<void*(void*)>("PyThreadState_Next");
  int (*holds_gil_)() = find<int()>("PyGILState_Check");
  int (*take_gil_)() = find<int()>("PyGILState_Ensure");
  void (*release_gil_)(int) = find<void(int)>("PyGILState_Release");
  int (*stop_collecting_)() = find<int()>("PyGC_Disable");
  int (*start_collecting_)() = find<int()>("PyGC_Enable");
  void* (*frame_of_)(void*) = find<void*(void*)>("PyThreadState_GetFrame");
  void* (*caller_of_)(void*) = find<void*(void*)>("PyFrame_GetBack");
  void* (*code_of_)(void*) = find<void*(void*)>("PyFrame_GetCode");
  int (*line_of_)(void*) = find<int(void*)>("PyFrame_GetLineNumber");
  void* (*attribute_)(void*,
                      const char*) = find<void*(void*, const char*)>("PyObject_GetAttrString");
  void* (*encode_path_)(void*) = find<void*(void*)>("PyUnicode_EncodeFSDefault");
  char* (*text_of_)(void*) = find<char*(void*)>("PyBytes_AsString");
  void (*release_)(void*) = find<void(void*)>("Py_DecRef");
};

}  // namespace

SourceLocation script_line() {
  static const Interpreter interpreter;
  return interpreter.can_take_gil() ? interpreter.innermost_own_line() : SourceLocation{};
}

}  // namespace warpsim::cuda
