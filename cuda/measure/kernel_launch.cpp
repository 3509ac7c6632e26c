#include "cuda/measure/kernel_launch.h"

#include <cupti_activity.h>

#include <cstring>
#include <map>
#include <string_view>

#include "cuda/measure/checked.h"
#include "cuda/measure/resources.h"
#include "shared/binary/gcc_kernels.h"
#include "shared/support/guarded.h"

namespace warpsim::cuda {
namespace {

/// Naming a kernel of gcc's reads its source, so each is named once.
std::string name_of_kernel(const std::string& mangled_name) {
  using Names = std::map<std::string, std::string>;
  // Never destroyed: a program's own static destructors may still launch.
  static auto* const known = new Guarded<Names>;
  return known->with([&](Names& names) {
    const auto [entry, is_new] = names.try_emplace(mangled_name);
    if (is_new) {
      entry->second = binary::name_kernel_of_process(mangled_name);
    }
    return entry->second;
  });
}

/// Any aligned eight bytes may be a pointer, in a structure too.
bool holds_host_pointer(const void* argument, size_t bytes) {
  for (size_t offset = 0; offset + sizeof(CUdeviceptr) <= bytes; offset += sizeof(CUdeviceptr)) {
    CUdeviceptr word = 0;
    std::memcpy(&word, static_cast<const char*>(argument) + offset, sizeof word);
    unsigned type = 0;
    if (cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, word) == CUDA_SUCCESS &&
        type == CU_MEMORYTYPE_HOST) {
      return true;
    }
  }
  return false;
}

/// `extra` lists keys and values, which give all arguments in one buffer.
bool packs_host_pointer(void** extra) {
  const void* buffer = nullptr;
  size_t bytes = 0;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = extra[1];
    } else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) {
      bytes = *static_cast<const size_t*>(extra[1]);
    }
  }
  return buffer != nullptr && holds_host_pointer(buffer, bytes);
}

}  // namespace

void KernelLaunch::take_plain(const CooperativeLaunchArguments& call) {
  function_ = call.function;
  arguments_ = call.arguments;
  config_ = {call.grid.x,  call.grid.y,  call.grid.z,      call.block.x,
             call.block.y, call.block.z, call.shared_bytes};
}

std::optional<KernelLaunch> KernelLaunch::of(const DriverCall& call,
                                             const CUpti_CallbackData& data) {
  KernelLaunch launch;
  if (call.kind == CallKind::ExtendedLaunch) {
    const auto& parameters = *static_cast<const ExtendedLaunchArguments*>(data.functionParams);
    if (parameters.config == nullptr) {
      return std::nullopt;
    }
    launch.function_ = parameters.function;
    launch.config_ = *parameters.config;
    launch.arguments_ = parameters.arguments;
    launch.extra_ = parameters.extra;
  } else if (call.kind == CallKind::CooperativeLaunch) {
    launch.take_plain(*static_cast<const CooperativeLaunchArguments*>(data.functionParams));
    launch.cooperative_ = true;
  } else {
    const auto& parameters = *static_cast<const PlainLaunchArguments*>(data.functionParams);
    launch.take_plain(parameters.common);
    launch.extra_ = parameters.extra;
  }
  launch.config_.hStream = stream_of(call, data);
  launch.context_ = data.context;
  if (is_capturing(launch.stream()) || !launch.resolve_function()) {
    return std::nullopt;
  }
  return launch;
}

/// The launch functions take a CUkernel in place of a CUfunction, and the others do not.
bool KernelLaunch::resolve_function() {
  int registers = 0;
  const auto loads = [&] {
    return cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function_) == CUDA_SUCCESS;
  };
  if (!loads() &&
      (cuKernelGetFunction(&function_, reinterpret_cast<CUkernel>(function_)) != CUDA_SUCCESS ||
       !loads())) {
    return false;
  }
  const char* name = nullptr;
  CHECKED(cuFuncGetName, &name, function_);
  mangled_name_ = name;
  return true;
}

uint32_t KernelLaunch::attribute(CUfunction_attribute which) const {
  int value = 0;
  CHECKED(cuFuncGetAttribute, &value, which, function_);
  return static_cast<uint32_t>(value);
}

LaunchRecord KernelLaunch::describe() const {
  CUdevice device = 0;
  CHECKED(cuCtxGetDevice, &device);
  LaunchRecord launch{.kernel = name_of_kernel(mangled_name_),
                      .mangled_name = mangled_name_,
                      .shape = {{config_.gridDimX, config_.gridDimY, config_.gridDimZ},
                                {config_.blockDimX, config_.blockDimY, config_.blockDimZ},
                                config_.sharedMemBytes},
                      .device = static_cast<uint32_t>(device)};
  // These two fail for a launch that the driver is about to refuse.
  uint32_t stream_id = 0;
  if (cuptiGetStreamIdEx(context_, stream(), 0, &stream_id) == CUPTI_SUCCESS) {
    launch.stream = stream_id;
  }
  int blocks = 0;
  const CUresult fits = cuOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, function_, static_cast<int>(launch.shape.block.volume()), config_.sharedMemBytes);
  add_resources(
      launch, architecture_of(device),
      {.registers_per_thread = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
       .static_shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
       .blocks_per_sm = fits == CUDA_SUCCESS ? std::optional<uint32_t>(blocks) : std::nullopt});
  return launch;
}

bool KernelLaunch::is_given_host_memory() const {
  if (arguments_ == nullptr) {
    return extra_ != nullptr && packs_host_pointer(extra_);
  }
  size_t offset = 0;
  size_t bytes = 0;
  // The driver tells the number of parameters only by refusing the next index.
  for (size_t i = 0; cuFuncGetParamInfo(function_, i, &offset, &bytes) == CUDA_SUCCESS; ++i) {
    if (holds_host_pointer(arguments_[i], bytes)) {
      return true;
    }
  }
  return false;
}

void KernelLaunch::run() const {
  if (cooperative_) {
    CHECKED(cuLaunchCooperativeKernel, function_, config_.gridDimX, config_.gridDimY,
            config_.gridDimZ, config_.blockDimX, config_.blockDimY, config_.blockDimZ,
            config_.sharedMemBytes, config_.hStream, arguments_);
  } else {
    CHECKED(cuLaunchKernelEx, &config_, function_, arguments_, extra_);
  }
  CHECKED(cuCtxSynchronize);
}

}  // namespace warpsim::cuda
