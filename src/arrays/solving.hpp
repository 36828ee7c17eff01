// Solvers as NumPy has them: the inputs have any strides and stay as they are, and the result is a new array.
#pragma once

#include "arrays/systems.hpp"
#include "inlay/host.hpp"

namespace inlay::arrays {

struct Method {
  detail::Solver routine;  ///< gesv, trsm, potrf or inverse. The last two take A as B too.
  bool is_lower = true;
  bool is_unit = false;
};

struct Failures {
  i64 count = 0;
  i64 first = 0;  ///< In C order.
  int pivot = 0;  ///< Its info.
};

class Solving {
 public:
  /// The result is not empty. The solvers run in `context`. `home` is the context that the arrays lie in: the
  /// same, or the CPU's.
  Solving(const Systems& systems, Method method, const Context& context, const Context& home,
          Backend backend);

  i64 scratch_bytes() const { return factors_offset_ + factors_bytes_; }

  /// Takes the first elements, in the result's type. `scratch` is aligned as an element is. On a GPU it does
  /// not wait. One of the next two must follow.
  Report run(void* a, void* b, void* result, void* scratch);

  /// Fills the items that failed with NaN, without waiting.
  void void_failures() const;

  /// Waits for the work.
  Failures find_failures() const;

 private:
  Operand results(i64 first, i64 count, i64 step) const;
  Operand infos(i64 first, i64 count, i64 step) const;
  void call(detail::Solver routine, const Operand& a, const Operand& x, const Operand& info);
  void solve_by_lu(const Operand& a, const Operand& b, const Run& run);
  void take(const Run& run, const Operand& a, const Operand& b);

  const Systems& systems_;
  Method method_;
  const Context& context_;
  const Context& home_;
  Options options_;
  std::vector<BatchAxis> axes_;
  i64 piece_ = 0;  ///< The matrices that LU factors at a time.
  // The scratch holds a flag, a shared matrix's info, each item's info, pivots, and factors.
  i64 pivots_offset_;
  i64 factors_offset_;
  i64 factors_bytes_;
  char* scratch_ = nullptr;
  void* result_ = nullptr;
  Report report_;
};

}  // namespace inlay::arrays
