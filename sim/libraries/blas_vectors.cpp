// Level 1 of BLAS. It is computed here, since its Ex forms take types that OpenBLAS lacks.
#include <cmath>
#include <cstring>
#include <utility>

#include "sim/libraries/blas.h"
#include "sim/libraries/refusal.h"

namespace warpsim::libraries {
namespace {

/// `steps` are the multiply-adds for each element of `x`.
template <class Compute>
Planned planned(const Arguments& arguments, const Operand& x, double steps, Compute compute) {
  const double flops = (is_complex(x.type) ? 8 : 2) * steps * static_cast<double>(x.columns);
  return {{std::string(arguments.signature().name), flops, pipe_of(x.type), std::move(compute)},
          arguments.has("result") && !arguments.modes().scalars_on_device};
}

/// The routines of one vector take it for empty unless its increment is positive.
Operand lone_vector(const Arguments& arguments) {
  return arguments.vector("x", arguments["incx"] > 0 ? arguments["n"] : 0);
}

double size_of(Value value) { return std::abs(value.real()) + std::abs(value.imag()); }

/// Bit for bit, so that any data may be moved as floats.
void move_elements(const View& x, const View& y, bool swaps) {
  const int64_t bytes = bytes_of(x.type);
  for (int64_t index = 0; index < x.columns; ++index) {
    std::byte* const from = x.element(0, index);
    if (swaps) {
      std::swap_ranges(from, from + bytes, y.element(0, index));
    } else {
      std::memmove(y.element(0, index), from, bytes);
    }
  }
}

void require_one_type(const Operand& x, const Operand& y) {
  require(x.type == y.type, Reason::NotSupported, "x and y have different types");
}

Planned rotate(const Arguments& arguments, const Operand& x, const Operand& y) {
  const auto scalar = [&](const char* name) {
    return arguments.has("cstype") ? arguments.scalar(name, type_numbered(arguments["cstype"]))
                                   : arguments.scalar(name);
  };
  return planned(arguments, x, 3, [x, y, c = scalar("c"), s = scalar("s")](LibraryMemory& memory) {
    const double cosine = c.read(memory).real();
    const Value sine = s.read(memory);
    const View xs = x.open(memory, Use::Update);
    const View ys = y.open(memory, Use::Update);
    for (int64_t index = 0; index < xs.columns; ++index) {
      const Value old_x = xs[index];
      xs.set(index, multiply_add(sine, ys[index], cosine * old_x));
      ys.set(index, multiply_add(-std::conj(sine), old_x, cosine * ys[index]));
    }
  });
}

}  // namespace

Planned find_extreme(const Arguments& arguments) {
  const Operand x = lone_vector(arguments);
  const double sign = arguments.signature().stem == "amax" ? 1 : -1;
  return planned(arguments, x, 0, [=, result = arguments.result("result")](LibraryMemory& memory) {
    const View xs = x.open(memory, Use::Read);
    int64_t best = 0;
    for (int64_t index = 1; index < xs.columns; ++index) {
      best = sign * size_of(xs[index]) > sign * size_of(xs[best]) ? index : best;
    }
    result.open(memory, Use::Write).set(0, static_cast<double>(xs.columns == 0 ? 0 : best + 1));
  });
}

Planned take_norm(const Arguments& arguments) {
  const Operand x = lone_vector(arguments);
  const bool squares = arguments.signature().stem == "nrm2";
  return planned(arguments, x, 1, [=, result = arguments.result("result")](LibraryMemory& memory) {
    const View xs = x.open(memory, Use::Read);
    // The square of any double fits.
    long double sum = 0;
    for (int64_t index = 0; index < xs.columns; ++index) {
      const std::complex<long double> value = xs[index];
      sum +=
          squares ? value.real() * value.real() + value.imag() * value.imag() : size_of(xs[index]);
    }
    result.open(memory, Use::Write).set(0, static_cast<double>(squares ? std::sqrt(sum) : sum));
  });
}

Planned take_dot(const Arguments& arguments) {
  const Operand x = arguments.vector("x", arguments["n"]);
  const Operand y = arguments.vector("y", arguments["n"]);
  require_one_type(x, y);
  const bool conjugates = arguments.signature().stem == "dotc";
  return planned(arguments, x, 1, [=, result = arguments.result("result")](LibraryMemory& memory) {
    View xs = x.open(memory, Use::Read);
    xs.conjugates = conjugates;
    const View ys = y.open(memory, Use::Read);
    Value sum;
    for (int64_t index = 0; index < xs.columns; ++index) {
      sum = multiply_add(xs[index], ys[index], sum);
    }
    result.open(memory, Use::Write).set(0, sum);
  });
}

Planned scale_vector(const Arguments& arguments) {
  const Operand x = lone_vector(arguments);
  if (x.columns == 0) {
    return {};
  }
  return planned(arguments, x, 0.5, [x, alpha = arguments.scalar("alpha")](LibraryMemory& memory) {
    const Value factor = alpha.read(memory);
    const View xs = x.open(memory, Use::Update);
    for (int64_t index = 0; index < xs.columns; ++index) {
      // Adding -0 keeps the sign of a product of 0.
      xs.set(index, multiply_add(factor, xs[index], -0.0));
    }
  });
}

Planned combine_vectors(const Arguments& arguments) {
  const Operand x = arguments.vector("x", arguments["n"]);
  const Operand y = arguments.vector("y", arguments["n"]);
  const std::string_view stem = arguments.signature().stem;
  require_one_type(x, y);
  if (x.columns == 0) {
    return {};
  }
  if (stem == "rot") {
    return rotate(arguments, x, y);
  }
  if (stem != "axpy") {
    return planned(arguments, x, 0, [x, y, swaps = stem == "swap"](LibraryMemory& memory) {
      const View xs = x.open(memory, swaps ? Use::Update : Use::Read);
      move_elements(xs, y.open(memory, swaps ? Use::Update : Use::Write), swaps);
    });
  }
  return planned(arguments, x, 1, [x, y, alpha = arguments.scalar("alpha")](LibraryMemory& memory) {
    const Value factor = alpha.read(memory);
    const View xs = x.open(memory, Use::Read);
    const View ys = y.open(memory, Use::Update);
    for (int64_t index = 0; factor != 0.0 && index < xs.columns; ++index) {
      ys.set(index, multiply_add(factor, xs[index], ys[index]));
    }
  });
}

}  // namespace warpsim::libraries
