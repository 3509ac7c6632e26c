// Device code as a program hands it to the driver: the text of PTX, a cubin or a fat binary. PTX is
// what runs, so the cubins that are made during a run carry theirs in a section of their own, which
// a GPU's driver passes over. Damage is reported by an Error of kind BadInput.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shared/binary/fat_binary.h"

namespace warpsim::binary {

class Image {
 public:
  /// Of a file, or of a buffer whose size is known.
  explicit Image(std::string_view bytes);
  /// In the program's memory, where only it tells where it ends. It may be a fat binary's wrapper,
  /// which is not copied.
  static Image at(const void* start);

  /// It points into this.
  const FatBinary& code() const { return code_; }
  /// A GPU does not compile the PTX that such a one carries.
  bool is_cubin() const { return is_cubin_; }

 private:
  Image() = default;

  std::string_view keep(std::string bytes);
  void add_ptx_of(std::string_view cubin);

  std::vector<std::unique_ptr<const std::string>> kept_;
  FatBinary code_;
  bool is_cubin_ = false;
};

/// The fat binaries in a host's object file, or in an archive of such.
std::vector<Image> images_in_object(std::string_view bytes);

/// For the architecture that its .target names. It points into the text.
Entry entry_of_ptx(std::string_view text);

/// `cubin` with the PTX of each file that it was made from.
std::string with_ptx(std::string_view cubin, const std::vector<std::string>& texts);

}  // namespace warpsim::binary
