#include "shared/binary/image.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "shared/binary/elf_file.h"
#include "shared/support/bits.h"
#include "shared/support/encoding.h"

namespace warpsim::binary {
namespace {

/// Each text in it ends with a zero.
constexpr std::string_view kPtxSection = ".warpsim.ptx";
/// A cubin with line information has its PTX here, without the source's lines. Each line ends with
/// a zero.
constexpr std::string_view kStrippedPtxSection = ".nv_debug_ptx_txt";

/// Its two tables come last.
uint64_t elf_bytes_at(const void* start) {
  Elf64_Ehdr header;
  std::memcpy(&header, start, sizeof header);
  return std::max(header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize,
                  header.e_phoff + uint64_t{header.e_phnum} * header.e_phentsize);
}

/// Gives its offset.
uint64_t append(std::string& file, std::string_view part) {
  file.resize(round_up(file.size(), alignof(Elf64_Shdr)));
  file += part;
  return file.size() - part.size();
}

template <class Row>
std::string_view bytes_of(const std::vector<Row>& table) {
  return {reinterpret_cast<const char*>(table.data()), table.size() * sizeof(Row)};
}

template <class Row>
std::vector<Row> table_at(const Bytes& file, uint64_t offset, uint64_t rows) {
  std::vector<Row> table(rows);
  for (uint64_t row = 0; row < rows; ++row) {
    table[row] = file.read<Row>(offset + row * sizeof(Row));
  }
  return table;
}

}  // namespace

std::string_view Image::keep(std::string bytes) {
  return *kept_.emplace_back(std::make_unique<const std::string>(std::move(bytes)));
}

Image::Image(std::string_view bytes) {
  if (bytes.starts_with(kContainerStart)) {
    code_.main = read_container(keep(std::string(bytes)));
  } else if (bytes.starts_with(ELFMAG)) {
    const std::string_view cubin = keep(std::string(bytes));
    code_.main.entries = {{.kind = EntryKind::Cubin,
                           .architecture = ElfFile(cubin).architecture(),
                           .stored = cubin,
                           .unpacked_bytes = cubin.size()}};
    is_cubin_ = true;
    add_ptx_of(cubin);
  } else {
    const std::string text = plain_text(bytes);
    code_.main.entries = {entry_of_ptx(keep(text.substr(0, text.find('\0'))))};
  }
}

void Image::add_ptx_of(std::string_view cubin) {
  const ElfFile elf(cubin);
  std::string_view texts = elf.content(elf.section_named(kPtxSection)).view();
  if (texts.empty()) {
    std::string stripped(elf.content(elf.section_named(kStrippedPtxSection)).view());
    std::ranges::replace(stripped, '\0', '\n');
    texts = keep(std::move(stripped));
  }
  while (!texts.empty()) {
    const std::string_view text = texts.substr(0, texts.find('\0'));
    code_.unlinked.push_back({{entry_of_ptx(text)}});
    texts.remove_prefix(std::min(text.size() + 1, texts.size()));
  }
  if (code_.unlinked.size() == 1) {
    code_.main.entries.push_back(code_.unlinked.front().entries.front());
    code_.unlinked.clear();
  }
}

Image Image::at(const void* start) {
  const auto* const first = static_cast<const char*>(start);
  const auto starts_with = [&](std::string_view mark) {
    return std::strncmp(first, mark.data(), sizeof(uint32_t)) == 0;
  };
  if (starts_with(kWrapperStart)) {
    Image image;
    image.code_ = read_registered_fat_binary(start);
    return image;
  }
  if (starts_with(kContainerStart)) {
    return Image(container_at(first));
  }
  return Image({first, starts_with(ELFMAG) ? elf_bytes_at(start) : std::strlen(first)});
}

std::vector<Image> images_in_object(std::string_view bytes) {
  std::vector<Image> images;
  for (size_t at = bytes.find(kContainerStart); at != std::string_view::npos;
       at = bytes.find(kContainerStart, at + 1)) {
    const std::string_view rest = bytes.substr(at);
    images.emplace_back(rest.substr(0, container_bytes(rest)));
  }
  return images;
}

Entry entry_of_ptx(std::string_view text) {
  constexpr std::string_view kDirective = ".target";
  constexpr std::string_view kPrefix = "sm_";
  const auto is_in_comment = [&](size_t at) {
    const std::string_view before = text.substr(0, at);
    const size_t opening = before.rfind("/*");
    const auto is_after_slashes = [&](size_t end) {
      return before.substr(0, end).find("//", before.rfind('\n', end) + 1) !=
             std::string_view::npos;
    };
    return is_after_slashes(at) ||
           (opening != std::string_view::npos && !is_after_slashes(opening) &&
            before.find("*/", opening) == std::string_view::npos);
  };
  size_t target = text.find(kDirective);
  while (target != std::string_view::npos && is_in_comment(target)) {
    target = text.find(kDirective, target + 1);
  }
  const size_t number = text.find(kPrefix, target);
  if (number == std::string_view::npos) {
    throw damaged("it is no cubin, no fat binary, and no PTX with a .target");
  }
  Entry entry{.stored = text, .unpacked_bytes = text.size()};
  const char* const end = text.data() + text.size();
  const char* const suffix =
      std::from_chars(text.data() + number + kPrefix.size(), end, entry.architecture).ptr;
  if (suffix != end && (*suffix == 'a' || *suffix == 'f')) {
    entry.portability =
        *suffix == 'a' ? Portability::ArchitectureSpecific : Portability::FamilySpecific;
  }
  return entry;
}

// The file's end is that of its tables, so they follow the new section, and the names with them.
std::string with_ptx(std::string_view cubin, const std::vector<std::string>& texts) {
  const ElfFile elf(cubin);
  const Bytes old(cubin, "a cubin");
  auto header = old.read<Elf64_Ehdr>(0);
  auto sections = table_at<Elf64_Shdr>(old, header.e_shoff, header.e_shnum);
  auto segments = table_at<Elf64_Phdr>(old, header.e_phoff, header.e_phnum);
  if (header.e_shstrndx >= sections.size() || sections.size() + 1 >= SHN_LORESERVE) {
    throw damaged("a cubin has too many sections");
  }
  std::string joined;
  for (const std::string& text : texts) {
    joined += text + '\0';
  }

  std::string file(cubin);
  Elf64_Shdr& names = sections[header.e_shstrndx];
  // A linker passes on those of its inputs.
  for (Elf64_Shdr& section : sections) {
    if (elf.content(names).string_at(section.sh_name) == kPtxSection) {
      section = {};
    }
  }
  const Elf64_Shdr added{.sh_name = static_cast<Elf64_Word>(names.sh_size),
                         .sh_type = SHT_PROGBITS,
                         .sh_offset = append(file, joined),
                         .sh_size = joined.size(),
                         .sh_addralign = 1};
  const std::string longer = std::string(elf.content(names).view()).append(kPtxSection) + '\0';
  names.sh_offset = append(file, longer);
  names.sh_size = longer.size();
  sections.push_back(added);
  header.e_shnum = sections.size();
  header.e_shoff = append(file, bytes_of(sections));
  if (!segments.empty()) {
    for (Elf64_Phdr& segment : segments) {
      segment.p_offset = segment.p_offset == header.e_phoff ? file.size() : segment.p_offset;
    }
    header.e_phoff = append(file, bytes_of(segments));
  }
  std::memcpy(file.data(), &header, sizeof header);
  return file;
}

}  // namespace warpsim::binary
