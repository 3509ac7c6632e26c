// Linking device code as the program runs.
#include <memory>

#include "sim/api/driver/call.h"
#include "sim/api/loading.h"
#include "sim/cuda/mistakes.h"

using namespace warpsim;
using namespace warpsim::api;

namespace {

struct Link {
  JitOptions options;
  cuda::Linker linker;
};

/// Outlives static destruction.
cuda::Handles<cuda::LinkerHandle, std::shared_ptr<Link>>& links() {
  static auto* const table = new cuda::Handles<cuda::LinkerHandle, std::shared_ptr<Link>>;
  return *table;
}

cuda::LinkerHandle own(CUlinkState link) { return cuda::LinkerHandle{address_of(link)}; }

void add(CUlinkState handle, CUjitInputType type, std::string_view bytes,
         const JitOptions& own_options) {
  const std::shared_ptr<Link> link = links().at(own(handle));
  if (type == CU_JIT_INPUT_NVVM) {
    cuda::refuse_unsupported("optimizing at link time in the driver (use nvJitLink)");
  }
  link->options.logging([&] {
    if (cuda::checked(type, CU_JIT_INPUT_LIBRARY) < CU_JIT_INPUT_OBJECT) {
      return link->linker.add(image_of(bytes), own_options.for_assembler());
    }
    for (const binary::Image& image : binary::images_in_object(bytes)) {
      link->linker.add(image, own_options.for_assembler());
    }
  });
}

}  // namespace

CUresult cuLinkCreate_v2(unsigned count, CUjit_option* names, void** values, CUlinkState* link) {
  return driver_call_device([&](State& state) {
    require(link != nullptr);
    const JitOptions options(count, names, values);
    *link = ApiHandle(links().add(std::make_shared<Link>(
        Link{options, {state.devices.current().gpu(), options.for_assembler()}})));
  });
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void* data, size_t bytes,
                          const char* /*name*/, unsigned count, CUjit_option* names,
                          void** values) {
  return driver_call([&](State&) {
    require(data != nullptr && bytes != 0);
    add(link, type, {static_cast<const char*>(data), bytes}, {count, names, values});
  });
}

CUresult cuLinkAddFile_v2(CUlinkState link, CUjitInputType type, const char* path, unsigned count,
                          CUjit_option* names, void** values) {
  return driver_call([&](State&) { add(link, type, bytes_of_file(path), {count, names, values}); });
}

CUresult cuLinkComplete(CUlinkState handle, void** cubin, size_t* bytes) {
  return driver_call([&](State&) {
    const std::shared_ptr<Link> link = links().at(own(handle));
    link->options.logging([&] {
      const std::string& result = link->linker.complete();
      give(cubin, const_cast<char*>(result.data()));
      give(bytes, result.size());
    });
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return driver_call(
      [&](State&) { require(links().remove(own(link)), cuda::Status::InvalidHandle); });
}
