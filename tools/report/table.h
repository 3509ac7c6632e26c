// Tables of text cells, for a terminal and as CSV.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tools/report/page.h"

namespace warpsim::report {

/// Text stands left in a terminal, and is kept from being read as a formula in a spreadsheet.
enum class CellKind : uint8_t { Text, Number };

struct Column {
  std::string title;
  CellKind kind = CellKind::Text;
};

class Table {
 public:
  explicit Table(std::vector<Column> columns);

  /// Cells that are missing at the end are empty.
  void add(std::vector<std::string> cells, Ink ink = Ink::Plain);
  bool empty() const { return rows_.empty(); }

  /// Leaves out the columns in which every cell is empty.
  void put(Page& page, size_t indent) const;
  /// As RFC 4180 has it, but with plain line feeds.
  std::string csv() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    Ink ink;
  };

  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

}  // namespace warpsim::report
