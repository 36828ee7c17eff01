#include "blas/structured_case.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace inlay::test {
namespace {

template <class... Routines>
bool is_any(const Call& call, Routines... routines) {
  return ((call.routine == routines) || ...);
}
bool writes_triangle(const Call& call) { return call.routine <= Routine::her2k; }
bool reads_triangle(const Call& call) { return !writes_triangle(call) && call.routine != Routine::gemv; }
bool is_rank_update(const Call& call) { return writes_triangle(call) && call.routine >= Routine::syrk; }
bool is_triangular(const Call& call) { return reads_triangle(call) && call.routine >= Routine::trmm; }
bool is_in_place(const Call& call) { return is_any(call, Routine::trmm_in_place, Routine::trmv_in_place); }
bool is_hermitian(const Call& call) {
  return is_any(call, Routine::herk, Routine::scaled_herk, Routine::her2k, Routine::hemm);
}
bool is_unit(const Call& call) { return call.part == Part::unit_lower || call.part == Part::unit_upper; }
bool is_stored(const Call& call, int row, int col) {
  return row == col ? !is_unit(call)
                    : (row > col) == (call.part == Part::lower || call.part == Part::unit_lower);
}

Case fitted(const Call& call, Case given) {
  if (call.routine >= Routine::trmv) given.n = 1;
  if (is_rank_update(call)) given.n = given.m;
  if (reads_triangle(call)) given.k = call.on_right ? given.n : given.m;
  if (is_triangular(call)) given.beta = 0;
  if (is_any(call, Routine::trmv, Routine::trmv_in_place)) given.alpha = 1;
  if (is_rank_update(call) && is_hermitian(call)) given.beta.imag(0);
  if (is_any(call, Routine::herk, Routine::scaled_herk)) given.alpha.imag(0);
  return given;
}

/// A product in which a real factor stays real, so that it cannot turn an infinity into NaN.
Exact times(Exact x, Exact y) { return x.imag() == 0 && y.imag() == 0 ? Exact(x.real() * y.real()) : x * y; }

struct Definition {
  Call call;
  Case given;
  const Guarded& a;
  const Guarded& b;
  const Guarded& c;
  const Guarded& d;

  [[nodiscard]] Exact mirror(Exact x) const { return is_hermitian(call) ? std::conj(x) : x; }

  /// An element of the matrix that the triangle `a` stands for, unless it is an implicit zero.
  [[nodiscard]] std::optional<Exact> implied(int row, int col, int item) const {
    if (row == col && is_unit(call)) return 1;
    if (row == col && is_hermitian(call)) return a.at(row, col, item).real();
    if (is_stored(call, row, col)) return a.at(row, col, item);
    if (is_triangular(call)) return std::nullopt;
    return mirror(a.at(col, row, item));
  }

  void add_step(Terms& terms, int row, int col, int k, int item) const {
    const Exact alpha = given.alpha;
    const bool is_scaled = is_any(call, Routine::scaled_gemm, Routine::scaled_syrk, Routine::scaled_herk);
    const Exact factor = is_scaled ? alpha * d.at(k, 0, item) : alpha;
    if (reads_triangle(call)) {
      const auto x = call.on_right ? implied(k, col, item) : implied(row, k, item);
      if (x) terms.add(times(alpha * *x, call.on_right ? b.at(row, k, item) : b.at(k, col, item)));
    } else if (is_any(call, Routine::syr2k, Routine::her2k)) {
      terms.add(alpha * a.at(row, k, item) * mirror(b.at(col, k, item)));
      terms.add(mirror(alpha) * b.at(row, k, item) * mirror(a.at(col, k, item)));
    } else {
      terms.add(factor * a.at(row, k, item) *
                (is_rank_update(call) ? mirror(a.at(col, k, item)) : b.at(k, col, item)));
    }
  }

  std::optional<Terms> operator()(int row, int col, int item) const {
    if (writes_triangle(call) && !is_stored(call, row, col)) return std::nullopt;
    Terms terms;
    for (int k = 0; k < given.k && given.alpha != 0.0; ++k) add_step(terms, row, col, k, item);
    const Exact old = c.at(row, col, item);
    const bool is_real = row == col && writes_triangle(call) && is_hermitian(call);
    if (given.beta != 0.0) terms.add(Exact(given.beta) * (is_real ? old.real() : old));
    return terms;
  }
};

/// Puts NaN in the imaginary parts that a Hermitian routine must ignore.
void poison_diagonal(Guarded& matrix, int size, int batch) {
  for (int i = 0; i < size * batch; ++i) {
    const auto real = static_cast<double>(matrix.at(i % size, i % size, i / size).real());
    matrix.set(i % size, i % size, i / size, {real, NAN});
  }
}

}  // namespace

std::vector<Exact> check_structured(const Call& call, const Form& form, Case given, bool has_infinity,
                                    const std::function<void(const StructuredProblem&)>& run) {
  given = fitted(call, given);
  if (!form.c.complex) given = given.scaled(given.alpha.real(), given.beta.real());
  const int m = given.m;
  const int n = given.n;
  const int k = given.k;
  SCOPED_TRACE(testing::Message() << "routine " << static_cast<int>(call.routine) << ", " << m << " x " << n
                                  << " x " << k << ", padding " << given.padding << ", offset "
                                  << given.offset << ", alpha " << given.alpha << ", beta " << given.beta);
  const int b_rows = reads_triangle(call) || is_rank_update(call) ? m : k;
  Guarded a(form.a, reads_triangle(call) ? k : m, k, form.row_major & rows_of_a, given, 1);
  Guarded b(form.b, b_rows, is_rank_update(call) ? k : n,
            form.row_major & (is_in_place(call) ? rows_of_c : rows_of_b), given, 2);
  Guarded c(form.c, m, n, form.row_major & rows_of_c, given, 3);
  Guarded seen(form.c, m, n, form.row_major & rows_of_c, given, 4);
  Guarded d({form.a.real, false}, k, 1, false, given, 5);

  if (is_hermitian(call))
    poison_diagonal(reads_triangle(call) ? a : c, reads_triangle(call) ? k : m, given.batch);
  a.poison_where(
      [&](int i, int j) { return given.alpha == 0.0 || (reads_triangle(call) && !is_stored(call, i, j)); });
  for (Guarded* input : {&b, &d}) input->poison_where([&](int, int) { return given.alpha == 0.0; });
  c.poison_where(
      [&](int i, int j) { return given.beta == 0.0 && (!writes_triangle(call) || is_stored(call, i, j)); });
  if (has_infinity) b.set(m / 2, n / 2, 0, INFINITY);

  Guarded& output = is_in_place(call) ? b : c;
  const detail::Operand device_b = b.upload();
  run({{detail::erase_scalar(given.alpha), a.upload(), device_b, detail::erase_scalar(given.beta),
        is_in_place(call) ? device_b : c.upload()},
       d.upload(),
       seen.upload()});

  const Definition definition{call, given, a, b, c, d};
  output.expect(definition);
  seen.expect([&](int row, int col, int item) { return Terms{output.result(row, col, item)}; });
  for (int i = 0; i < m && is_rank_update(call) && is_hermitian(call); ++i)
    EXPECT_EQ(output.result(i, i).imag(), 0);

  std::vector<Exact> results(static_cast<std::size_t>(m) * n);
  for (int i = 0; i < m * n; ++i) results[i] = output.result(i % m, i / m);
  return results;
}

}  // namespace inlay::test
