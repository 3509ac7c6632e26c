// Where memory is or is to go, numbered as in both APIs.
#pragma once

namespace warpsim::cuda {

struct Location {
  static constexpr int kNone = 0;
  static constexpr int kDevice = 1;
  static constexpr int kHost = 2;
  static constexpr int kNumaNode = 3;
  static constexpr int kCurrentNumaNode = 4;

  int kind = kNone;
  int id = 0;

  /// For the calls of before CUDA 13, in which a device's number also stands for the host.
  static Location of_device(int device) {
    constexpr int kCpu = -1;
    return {device == kCpu ? kHost : kDevice, device};
  }

  bool is_valid() const { return kind >= kDevice && kind <= kCurrentNumaNode; }
};

}  // namespace warpsim::cuda
