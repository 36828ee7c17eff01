// Views, batches and scalars with their types erased: the form in which they enter the compiled library.
#pragma once

#include <complex>

#include "../core/activation.hpp"
#include "../core/batch.hpp"

namespace inlay {

template <class T>
struct NativeScalar<std::complex<T>> : detail::Identity<Complex<detail::Native<T>>> {};

namespace detail {

/// Strides count elements, and may be zero or negative.
struct Operand {
  Type type;
  void* data = nullptr;  ///< The first element, or an array of `batch` pointers if `indirect`.
  i64 rows = 0;
  i64 cols = 0;
  i64 row_stride = 1;
  i64 col_stride = 0;
  i64 batch = 1;  ///< An input with a batch of 1 is shared by every item of the output.
  i64 batch_stride = 0;
  bool indirect = false;
  bool conjugated = false;
};

/// Alpha or beta. An integer keeps all of its 64 bits.
struct Scalar {
  double real = 0;
  double imag = 0;
  bool is_integer = false;  ///< Whether `integer` holds the value.
  i64 integer = 0;

  /// The value in a type that sums are scaled in.
  template <class T>
  T as() const {
    using Part = RealOf<T>;
    const Part first =
        inlay::detail::is_integer<T> && is_integer ? convert<Part>(integer) : convert<Part>(real);
    if constexpr (is_complex<T>) {
      return {first, convert<Part>(imag)};
    } else {
      return first;
    }
  }
};

template <class T>
Scalar erase_scalar(const T& x) {
  const auto z = convert<Complex<double>>(x);
  if constexpr (is_integer<T> && !is_complex<T>) {
    return {z.real, 0, true, convert<i64>(x)};
  } else {
    return {z.real, z.imag};
  }
}

template <class V>
Operand erase(const V& view) {
  if constexpr (is_batch<V>) {
    Operand operand = erase(view.first);
    operand.batch = view.count;
    if constexpr (is_pointer_batch<V>) {
      operand.data = const_cast<void*>(static_cast<const void*>(view.pointers));
      operand.indirect = true;
    } else {
      operand.batch_stride = view.stride;
    }
    return operand;
  } else {
    static_assert(is_view<V>, "An operand is a view or a batch: wrap the pointer with inlay::matrix.");
    static_assert(is_strided<typename V::LayoutType>, "A host call takes strided layouts only.");
    static_assert(
        V::is_plain || is_same<typename V::MapType, Conjugation>,
        "A host call takes no converted or transformed view: use Options::precision to round inputs.");
    Operand operand;
    operand.type = type_of<typename V::Element>();
    operand.data = const_cast<typename V::Element*>(view.data());
    operand.rows = view.rows();
    operand.cols = view.cols();
    operand.row_stride = view.layout().row_stride;
    operand.col_stride = view.layout().col_stride;
    operand.conjugated = !V::is_plain;
    return operand;
  }
}

template <class V>
constexpr bool can_be_written() {
  if constexpr (is_batch<V>) {
    return decltype(V::first)::is_writable;
  } else if constexpr (is_view<V>) {
    return V::is_writable;
  } else {
    return true;  // erase() has the better message
  }
}

/// c = activation(alpha·a·b + beta·c + bias) for each item of c. With a bias, beta is 0.
struct GemmProblem {
  Scalar alpha;
  Operand a;
  Operand b;
  Scalar beta;
  Operand c;
  /// Shaped like c, with a stride of 0 along one index. There is none if its data is null.
  Operand bias = {};
  Activation activation = Activation::none;
};

/// Member by member. GCC would copy the whole with `rep movs`, which is slow to start.
inline GemmProblem copy_of(const GemmProblem& problem) {
  const auto& [alpha, a, b, beta, c, bias, activation] = problem;
  return {alpha, a, b, beta, c, bias, activation};
}

inline bool has_bias(const GemmProblem& problem) { return problem.bias.data != nullptr; }

inline bool is_linear(const GemmProblem& problem) {
  return has_bias(problem) || problem.activation != Activation::none;
}

/// y = activation(x·wᵀ + bias), as the caller gave it.
struct LinearProblem {
  Operand x;
  Operand w;
  const Operand* bias;  ///< Null if there is none.
  Operand y;
  Activation activation;
};

}  // namespace detail
}  // namespace inlay
