// The two functions of NVIDIA's device runtime by which Numba's kernels synchronize their grid. C++
// has the same in a header.
#pragma once

#include <string_view>

namespace warpsim::device {

inline constexpr std::string_view kGridSyncFunction = "cudaCGGetIntrinsicHandle";

/// The handle is the launch's workspace, whose second word counts arrivals. Block 0 adds what makes
/// their sum flip the top bit.
inline constexpr std::string_view kGridSyncPtx = R"(.version 7.0
.target sm_70
.address_size 64
.weak .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope) {
  .reg .b32 %high, %low;
  .reg .b64 %workspace;
  mov.u32 %high, %envreg1;
  mov.u32 %low, %envreg2;
  mov.b64 %workspace, {%low, %high};
  st.param.b64 [handle], %workspace;
  ret;
}
.weak .func (.param .b32 status) cudaCGSynchronize(.param .b64 handle, .param .b32 flags) {
  .reg .b32 %x, %y, %z, %blocks, %step, %before, %now;
  .reg .b64 %workspace;
  .reg .pred %p;
  ld.param.b64 %workspace, [handle];
  setp.eq.u64 %p, %workspace, 0;
  @%p trap;
  barrier.sync 0;
  mov.u32 %x, %tid.x;
  mov.u32 %y, %tid.y;
  mov.u32 %z, %tid.z;
  lop3.b32 %x, %x, %y, %z, 0xfe;
  setp.ne.u32 %p, %x, 0;
  @%p bra DONE;
  mov.u32 %x, %nctaid.x;
  mov.u32 %y, %nctaid.y;
  mov.u32 %z, %nctaid.z;
  mul.lo.u32 %blocks, %x, %y;
  mul.lo.u32 %blocks, %blocks, %z;
  mov.u32 %x, %ctaid.x;
  mov.u32 %y, %ctaid.y;
  mov.u32 %z, %ctaid.z;
  lop3.b32 %x, %x, %y, %z, 0xfe;
  setp.eq.u32 %p, %x, 0;
  sub.u32 %step, 0x80000001, %blocks;
  selp.u32 %step, %step, 1, %p;
  atom.add.release.gpu.u32 %before, [%workspace + 4], %step;
POLL:
  ld.acquire.gpu.u32 %now, [%workspace + 4];
  xor.b32 %now, %now, %before;
  setp.ge.s32 %p, %now, 0;
  @%p bra POLL;
DONE:
  barrier.sync 0;
  st.param.b32 [status], 0;
  ret;
}
)";

}  // namespace warpsim::device
