#include "shared/support/language.h"

#include <string>

#include "shared/support/library_paths.h"
#include "shared/support/numba_names.h"
#include "shared/support/text.h"
#include "tests/support/catch.h"

namespace warpsim {
namespace {

/// A symbol as Numba writes it, with a shorter tag for the options.
std::string numba_symbol(const std::string& scopes, const std::string& parameters = "") {
  return "_ZN" + scopes + "B3v12B11cw51cXTL_3dE" + parameters;
}

TEST_CASE("a line's language follows from its file, and else from its kernel") {
  const std::string python = numba_symbol("8__main__3add");
  CHECK(language_of("a.cu") == Language::CudaCpp);
  CHECK(language_of("a.h", "_Z3addPf") == Language::CudaCpp);
  CHECK(language_of("a.py") == Language::Python);
  CHECK(language_of("a.py", "in_a_string") == Language::CudaCpp);
  CHECK(language_of("<stdin>", python) == Language::Python);
  CHECK(language_of("linked.cu", python) == Language::CudaCpp);
  CHECK(language_of("a.c") == Language::CDirectives);
  CHECK(language_of("a.cpp", "main$_omp_fn$0") == Language::CDirectives);
  CHECK(language_of("a.F90", "MAIN__$_omp_fn$0") == Language::Fortran);
}

TEST_CASE("a wording that lacks a language falls back on the nearest") {
  const Wording wording{.cuda = "cuda", .directives = "directives"};
  CHECK(std::string(wording.in(Language::Python)) == "cuda");
  CHECK(std::string(wording.in(Language::Fortran)) == "directives");
}

TEST_CASE("a Triton kernel's symbol gives its language, its name and its specialization") {
  const std::string symbol = "add_rows__triton_fp32_2c_20BLOCK_5fN_3d64";
  CHECK(language_of("a.py", symbol) == Language::Triton);
  CHECK(readable_kernel_name(symbol) == "add_rows");
  CHECK(kernel_parameters(symbol) == "fp32, BLOCK_N=64");
  for (const std::string other : {"add__triton_kernel_x", "add__triton_a_2", "__triton_add"}) {
    CHECK(language_of("a.py", other) == Language::CudaCpp);
    CHECK(readable_kernel_name(other) == other);
  }
}

TEST_CASE("Numba's kernels have their Python names") {
  CHECK(readable_kernel_name(numba_symbol("8__main__7blur_2d")) == "blur_2d");
  CHECK(readable_kernel_name(numba_symbol("6cudapy3pkg3mod3add")) == "add");
  CHECK(readable_kernel_name(numba_symbol("8__main__4make12_3clocals_3e3add")) == "make.add");
  CHECK(readable_kernel_name(numba_symbol("8__main__15gr_c3_b6_c3_9fe")) == "größe");
  CHECK(readable_kernel_name(numba_symbol("8__main__6to_c3x")) == "to_c3x");
  CHECK_FALSE(read_numba_name("_ZN2ns3addB2v1EPf"));
}

TEST_CASE("a specialization's parameters read as a Numba signature") {
  const auto parameters = [](const std::string& mangled) {
    return kernel_parameters(numba_symbol("8__main__3add", mangled));
  };
  CHECK(parameters("5ArrayIfLi2E1C7mutable7alignedEx") == "float32[:, ::1], int64");
  CHECK(parameters("5ArrayIdLi2E1F7mutable7alignedE") == "float64[::1, :]");
  CHECK(parameters("5ArrayI9complex64Li1E1A7mutable7alignedE") == "complex64[:]");
  CHECK(parameters("8UniTupleIiLi2EE") == "UniTuple(int32, 2)");
  CHECK(parameters("i5ArrayIf") == "int32, 5ArrayIf");
}

TEST_CASE("a symbol that is cut short is read without harm") {
  const std::string symbol = numba_symbol("8__main__9_c3_b6_c3", "5ArrayIfLi2E1C7mutableE");
  for (size_t length = 0; length < symbol.size(); ++length) {
    CHECK(read_numba_name(symbol.substr(0, length)).has_value() ==
          (length > symbol.find("dE") + 1));
  }
}

TEST_CASE("Numba's own files are a library's") {
  CHECK(is_library_path("/env/lib/python3.11/site-packages/numba/np/arrayobj.py", {}));
  CHECK(is_library_path("/env/lib/python3.11/site-packages/numba_cuda/numba/cuda/random.py", {}));
  CHECK_FALSE(is_library_path("/home/ada/numba/kernels.py", {}));
}

}  // namespace
}  // namespace warpsim
