#include "tools/report/table.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace warpsim::report {
namespace {

constexpr size_t kGutter = 2;

std::string csv_cell(std::string_view cell, CellKind kind) {
  std::string text = harmless(cell);
  // A spreadsheet takes these for the start of a formula, and an apostrophe for "this is text".
  const size_t start = text.find_first_not_of(' ');
  if (kind == CellKind::Text && start != std::string::npos &&
      std::string_view("=+-@").find(text[start]) != std::string_view::npos) {
    text.insert(0, "'");
  }
  if (text.find_first_of(",;\"") == std::string::npos) {
    return text;
  }
  std::string quoted = "\"";
  for (const char letter : text) {
    quoted.append(letter == '"' ? 2 : 1, letter);
  }
  return quoted + '"';
}

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

void Table::add(std::vector<std::string> cells, Ink ink) {
  cells.resize(columns_.size());
  rows_.push_back({std::move(cells), ink});
}

void Table::put(Page& page, size_t indent) const {
  std::string titles;
  std::vector<std::string> lines(rows_.size());
  for (size_t column = 0; column < columns_.size(); ++column) {
    size_t width = 0;
    for (const Row& row : rows_) {
      width = std::max(width, columns_of(harmless(row.cells[column])));
    }
    if (width == 0) {
      continue;
    }
    width = std::max(width, columns_of(harmless(columns_[column].title)));
    const auto laid_out = [&](const std::string& cell) {
      const std::string text = harmless(cell);
      const size_t before = columns_[column].kind == CellKind::Text ? 0 : width - columns_of(text);
      return padded(std::string(before, ' ') + text, width + kGutter);
    };
    titles += laid_out(columns_[column].title);
    for (size_t row = 0; row < rows_.size(); ++row) {
      lines[row] += laid_out(rows_[row].cells[column]);
    }
  }
  page.line(indent, {{titles, Ink::Faint}});
  for (size_t row = 0; row < rows_.size(); ++row) {
    page.line(indent, {{lines[row], rows_[row].ink}});
  }
}

std::string Table::csv() const {
  std::string text;
  const auto append = [&](size_t column, const std::string& cell, CellKind kind) {
    text += csv_cell(cell, kind);
    text += column + 1 == columns_.size() ? '\n' : ',';
  };
  for (size_t column = 0; column < columns_.size(); ++column) {
    append(column, columns_[column].title, CellKind::Text);
  }
  for (const Row& row : rows_) {
    for (size_t column = 0; column < columns_.size(); ++column) {
      append(column, row.cells[column], columns_[column].kind);
    }
  }
  return text;
}

}  // namespace warpsim::report
