// The functors and iterators that Thrust and CUB had up to CUDA 12. warpsim puts this before a
// source that nvcc refuses without it.
#pragma once

#ifdef __CUDACC__
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cuda/functional>
#include <cuda/std/functional>

namespace thrust {

template <class Argument, class Result>
struct unary_function {
  using argument_type = Argument;
  using result_type = Result;
};

template <class First, class Second, class Result>
struct binary_function {
  using first_argument_type = First;
  using second_argument_type = Second;
  using result_type = Result;
};

template <class T = void>
struct identity {
  __host__ __device__ T operator()(const T& value) const { return value; }
};

template <>
struct identity<void> : ::cuda::std::identity {};

}  // namespace thrust

namespace cub {

using Sum = ::cuda::std::plus<>;
using Difference = ::cuda::std::minus<>;
using Min = ::cuda::minimum<>;
using Max = ::cuda::maximum<>;
using Equality = ::cuda::std::equal_to<>;
using Inequality = ::cuda::std::not_equal_to<>;

template <class T, class Offset = ptrdiff_t>
using CountingInputIterator = ::thrust::counting_iterator<T>;
template <class T, class Offset = ptrdiff_t>
using ConstantInputIterator = ::thrust::constant_iterator<T>;
template <class T, class Function, class Iterator, class Offset = ptrdiff_t>
using TransformInputIterator = ::thrust::transform_iterator<Function, Iterator, T, T>;

}  // namespace cub
#endif
