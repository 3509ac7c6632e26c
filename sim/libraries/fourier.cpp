#include "sim/libraries/fourier.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <kissfft.hh>
#include <numeric>
#include <utility>

#include "sim/libraries/refusal.h"

namespace warpsim::libraries {
namespace {

using Values = std::vector<Value>;

int64_t product_of(const std::vector<int64_t>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

bool is_real(const FourierPlan& plan) { return plan.input != plan.output; }

/// The length of the last dimension, on the side that has this type.
int64_t row_length(const FourierPlan& plan, Type type) {
  return is_real(plan) && is_complex(type) ? plan.sizes.back() / 2 + 1 : plan.sizes.back();
}

/// The input or the output, as rows along the last dimension.
class Rows {
 public:
  Rows(const FourierPlan& plan, std::string_view name, Type type, uint64_t address,
       const std::optional<FourierLayout>& layout, bool in_place)
      : sizes_(plan.sizes), layout_(layout.value_or(FourierLayout{plan.sizes})) {
    sizes_.back() = row_length(plan, type);
    if (!layout) {
      const bool is_padded = in_place && !is_complex(type);
      layout_.embedding.back() = is_padded ? 2 * (sizes_.back() / 2 + 1) : sizes_.back();
      layout_.distance = product_of(layout_.embedding);
    }
    row_ = {name, type, address, 1, sizes_.back(), layout_.stride};
    per_transform_ = product_of(sizes_) / sizes_.back();
    count_ = per_transform_ * plan.batch;
  }

  int64_t count() const { return count_; }

  void hold_to_allocation(LibraryMemory& memory) const {
    Operand all = row_;
    all.columns = start_of(count_ - 1) + (row_.columns - 1) * layout_.stride + 1;
    all.pitch = 1;
    all.open(memory, Use::Span);
  }

  View open(LibraryMemory& memory, Use use, int64_t index) const {
    Operand row = row_;
    row.address += start_of(index) * bytes_of(row.type);
    return row.open(memory, use);
  }

 private:
  int64_t start_of(int64_t index) const {
    int64_t start = index / per_transform_ * layout_.distance;
    int64_t step = layout_.stride;
    index %= per_transform_;
    for (size_t dimension = sizes_.size() - 1; dimension > 0; --dimension) {
      step *= layout_.embedding[dimension];
      start += index % sizes_[dimension - 1] * step;
      index /= sizes_[dimension - 1];
    }
    return start;
  }

  std::vector<int64_t> sizes_;
  FourierLayout layout_;
  Operand row_;
  int64_t per_transform_ = 0;
  int64_t count_ = 0;
};

/// `values` has rows of `length`. This transforms along all dimensions but theirs.
void transform_across_rows(Values& values, const FourierPlan& plan, int64_t length, bool inverse) {
  int64_t step = length;
  for (size_t dimension = plan.sizes.size() - 1; dimension > 0; --dimension) {
    const int64_t size = plan.sizes[dimension - 1];
    const kissfft<double> transform(size, inverse);
    Values line(size);
    for (int64_t index = 0; index < std::ssize(values) / size; ++index) {
      Value* const first = &values[index / step * step * size + index % step];
      transform.transform(first, line.data(), 0, 1, step);
      for (int64_t place = 0; place < size; ++place) {
        first[place * step] = line[place];
      }
    }
    step *= size;
  }
}

/// All is read before anything is written, so the two may overlap in any way.
void transform(const FourierPlan& plan, const Rows& input, const Rows& output, bool inverse,
               LibraryMemory& memory) {
  input.hold_to_allocation(memory);
  output.hold_to_allocation(memory);
  const int64_t size = plan.sizes.back();
  const int64_t length = row_length(plan, is_complex(plan.input) ? plan.input : plan.output);
  const kissfft<double> along_rows(size, inverse);
  // A real row's spectrum is kept by half, so it is made first, and undone last.
  const bool rows_come_last = !is_complex(plan.output);
  Values values(input.count() * length);
  Values row(size);
  Values transformed(size);
  for (int64_t index = 0; index < input.count(); ++index) {
    const View from = input.open(memory, Use::Read, index);
    for (int64_t place = 0; place < from.columns; ++place) {
      row[place] = from[place];
    }
    if (!rows_come_last) {
      along_rows.transform(row.data(), transformed.data());
    }
    std::copy_n((rows_come_last ? row : transformed).begin(), length, &values[index * length]);
  }
  transform_across_rows(values, plan, length, inverse);
  for (int64_t index = 0; index < output.count(); ++index) {
    const Value* result = &values[index * length];
    if (rows_come_last) {
      for (int64_t place = 0; place < size; ++place) {
        row[place] = place < length ? result[place] : std::conj(result[size - place]);
      }
      along_rows.transform(row.data(), transformed.data());
      result = transformed.data();
    }
    const View to = output.open(memory, Use::Write, index);
    for (int64_t place = 0; place < to.columns; ++place) {
      to.set(place, result[place]);
    }
  }
}

void check_layout(const std::optional<FourierLayout>& layout) {
  require(!layout || (layout->stride > 0 && layout->distance >= 0), Reason::InvalidValue,
          "a stride has to be positive, and a distance cannot be negative");
}

}  // namespace

void FourierPlan::check() const {
  require(std::ranges::min(sizes) > 0 && batch > 0, Reason::InvalidSize,
          "each size and the batch have to be at least 1");
  // Far more than any GPU holds, and far from an overflow.
  constexpr double kMostPoints = 0x1p50;
  require(std::accumulate(sizes.begin(), sizes.end(), static_cast<double>(batch),
                          std::multiplies<double>()) < kMostPoints,
          Reason::InvalidSize, "it has more elements than any GPU holds");
  check_layout(input_layout);
  check_layout(output_layout);
}

LibraryCall call_of(std::string name, const FourierPlan& plan, uint64_t input, uint64_t output,
                    bool inverse) {
  // The count by which transforms are usually compared.
  const auto points = static_cast<double>(product_of(plan.sizes));
  const double flops =
      (is_real(plan) ? 2.5 : 5) * points * std::log2(points) * static_cast<double>(plan.batch);
  const Rows from(plan, "idata", plan.input, input, plan.input_layout, input == output);
  const Rows to(plan, "odata", plan.output, output, plan.output_layout, input == output);
  inverse = is_real(plan) ? is_complex(plan.input) : inverse;
  return {std::move(name), flops, pipe_of(plan.input),
          [=](LibraryMemory& memory) { transform(plan, from, to, inverse, memory); }};
}

}  // namespace warpsim::libraries
