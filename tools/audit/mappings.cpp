// Each array gets a data region of its own around the directive, which then finds it present. That
// moves the same bytes at the same points, unless the directive runs asynchronously or waits first.
// The calls and constants are libgomp's interface to the code that gcc writes.
#include "tools/audit/mappings.h"

#include <dlfcn.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "shared/records/folder.h"
#include "tools/audit/notes.h"

namespace warpsim::audit {
namespace {

/// A kind's low byte tells what to do. Its high byte is the logarithm of the alignment.
using Kind = unsigned short;
constexpr Kind kAction = 0xff;
constexpr Kind kToFrom = 0x03;
constexpr Kind kImplicit = 0x60;
/// Its size is the number of the entries after it, which are its members.
constexpr Kind kStruct = 0x1c;

/// The words after an OpenACC launch's parameters. Each tag has a code and an operand.
constexpr unsigned kCodeShift = 28;
constexpr unsigned kOperand = 0xffff;
enum LaunchCode : uint8_t { Dimensions = 1, Async = 2, Wait = 3 };
constexpr size_t kMostLaunchWords = 128;

constexpr unsigned kNoWait = 1;

using Region = void (*)(void*);
using BeginData = void(int device, size_t count, void** addresses, size_t* sizes, Kind* kinds);
using EndData = void();

link_map* libgomp = nullptr;

template <class Function>
Function* original(const char* name) {
  // Only a library that has been opened by name can be searched. It is never closed.
  void* handle = dlmopen(LM_ID_BASE, libgomp->l_name, RTLD_LAZY | RTLD_NOLOAD);
  return reinterpret_cast<Function*>(dlsym(handle, name));
}

struct Model {
  const char* begin_data;
  const char* end_data;
};
constexpr Model kOpenAcc{"GOACC_data_start", "GOACC_data_end"};
constexpr Model kOpenMp{"GOMP_target_data_ext", "GOMP_target_end_data"};

struct Clauses {
  int device;
  size_t count;
  void** addresses;
  size_t* sizes;
  Kind* kinds;
};

/// libgomp asks its plug-in for 7 bytes more than an array has, to align what CUDA aligns anyway.
/// They would hide an index one past the end.
constexpr size_t kSpareBytes = sizeof(void*) - 1;
thread_local size_t array_bytes = 0;
void* (*plug_in_allocate)(int device, size_t bytes) = nullptr;

void* allocate(int device, size_t bytes) {
  const bool is_array = array_bytes != 0 && bytes == array_bytes + kSpareBytes;
  return plug_in_allocate(device, is_array ? array_bytes : bytes);
}

/// Returns how many regions it began.
size_t begin_regions(const Model& model, const Clauses& clauses) {
  size_t begun = 0;
  for (size_t i = 0; i < clauses.count; ++i) {
    // Without an alignment, libgomp allocates the fewest spare bytes.
    Kind action = clauses.kinds[i] & kAction;
    const Kind special = action & ~kToFrom;
    if (action == kStruct) {
      i += clauses.sizes[i];
    } else if ((special == 0 || special == kImplicit) && clauses.sizes[i] != 0 &&
               clauses.addresses[i] != nullptr) {
      array_bytes = clauses.sizes[i];
      original<BeginData>(model.begin_data)(clauses.device, 1, clauses.addresses + i,
                                            clauses.sizes + i, &action);
      array_bytes = 0;
      ++begun;
    }
  }
  return begun;
}

void end_regions(const Model& model, size_t count) {
  for (; count > 0; --count) {
    original<EndData>(model.end_data)();
  }
}

/// How many regions were begun for each of the thread's open data directives. Those that are
/// nested deeper keep their arrays together.
struct OpenDirectives {
  static constexpr size_t kDeepest = 64;
  size_t depth;
  size_t regions[kDeepest];
};
template <const Model&>
thread_local OpenDirectives open_directives;

template <const Model& kModel>
void begin_data(int device, size_t count, void** addresses, size_t* sizes, Kind* kinds) {
  OpenDirectives& open = open_directives<kModel>;
  if (open.depth < OpenDirectives::kDeepest) {
    open.regions[open.depth] = begin_regions(kModel, {device, count, addresses, sizes, kinds});
  }
  ++open.depth;
  original<BeginData>(kModel.begin_data)(device, count, addresses, sizes, kinds);
}

template <const Model& kModel>
void end_data() {
  OpenDirectives& open = open_directives<kModel>;
  --open.depth;
  end_regions(kModel, 1 + (open.depth < OpenDirectives::kDeepest ? open.regions[open.depth] : 0));
}

void launch_target(int device, Region region, size_t count, void** addresses, size_t* sizes,
                   Kind* kinds, unsigned flags, void** depend, void** arguments) {
  const bool is_plain = (flags & kNoWait) == 0 && depend == nullptr;
  const size_t begun =
      is_plain ? begin_regions(kOpenMp, {device, count, addresses, sizes, kinds}) : 0;
  original<decltype(launch_target)>("GOMP_target_ext")(device, region, count, addresses, sizes,
                                                       kinds, flags, depend, arguments);
  end_regions(kOpenMp, begun);
}

/// Copies the tags with their values, and tells whether all are dimensions. `words` are zero.
bool take_launch_words(va_list list, unsigned* words) {
  bool is_plain = true;
  size_t taken = 0;
  for (unsigned tag = va_arg(list, unsigned); tag != 0; tag = va_arg(list, unsigned)) {
    const unsigned code = tag >> kCodeShift;
    const unsigned operand = tag & kOperand;
    const size_t values = code == Dimensions ? __builtin_popcount(operand)
                          : code == Wait     ? operand
                                             : static_cast<size_t>(operand == kOperand);
    if (taken + values + 1 >= kMostLaunchWords) {
      fputs("warpsim: A directive waits for more queues than `check` can pass on.\n", stderr);
      abort();
    }
    words[taken++] = tag;
    for (size_t value = 0; value < values; ++value) {
      words[taken++] = va_arg(list, unsigned);
    }
    is_plain = is_plain && code == Dimensions;
  }
  return is_plain;
}

void launch_parallel(int device, Region region, size_t count, void** addresses, size_t* sizes,
                     Kind* kinds, ...) {
  unsigned words[kMostLaunchWords] = {};
  va_list list;
  va_start(list, kinds);
  const bool is_plain = take_launch_words(list, words);
  va_end(list);
  const size_t begun =
      is_plain ? begin_regions(kOpenAcc, {device, count, addresses, sizes, kinds}) : 0;
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    original<decltype(launch_parallel)>("GOACC_parallel_keyed")(device, region, count, addresses,
                                                                sizes, kinds, words[kIndex]...);
  }
  (std::make_index_sequence<kMostLaunchWords>());
  end_regions(kOpenAcc, begun);
}

}  // namespace

bool watch_mappings_of(link_map& file) {
  const auto is = [&](const char* start) {
    return strncmp(file_name(file.l_name), start, strlen(start)) == 0;
  };
  if (getenv(run_folder::kChecksVariable) == nullptr) {
    return false;
  }
  libgomp = libgomp == nullptr && is("libgomp.so") ? &file : libgomp;
  return libgomp == &file || is("libgomp-plugin-nvptx.so");
}

uintptr_t with_separate_arrays(const char* name, uintptr_t address, bool is_dlsym) {
  if (strcmp(name, "GOMP_OFFLOAD_alloc") == 0) {
    plug_in_allocate = reinterpret_cast<decltype(plug_in_allocate)>(address);
    return reinterpret_cast<uintptr_t>(allocate);
  }
  if (is_dlsym) {
    return address;  // As original() asks.
  }
  const auto offer = [&](const char* function, auto* stand_in) {
    address = strcmp(name, function) == 0 ? reinterpret_cast<uintptr_t>(stand_in) : address;
  };
  offer("GOACC_parallel_keyed", launch_parallel);
  offer(kOpenAcc.begin_data, begin_data<kOpenAcc>);
  offer(kOpenAcc.end_data, end_data<kOpenAcc>);
  offer("GOMP_target_ext", launch_target);
  offer(kOpenMp.begin_data, begin_data<kOpenMp>);
  offer(kOpenMp.end_data, end_data<kOpenMp>);
  return address;
}

}  // namespace warpsim::audit
