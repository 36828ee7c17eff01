#include "arrays/matmul.hpp"

#include <algorithm>

#include "host/operands.hpp"
#include "text/text.hpp"

namespace inlay::arrays {

Matmul::Matmul(const Strided& a, const Strided& b) {
  const auto refusal = [&](const std::string& cause) {
    return Error(detail::text("cannot multiply {} by {}: {}", npy::format_shape(a.shape),
                              npy::format_shape(b.shape), cause));
  };
  if (a.shape.empty() || b.shape.empty()) {
    throw refusal(detail::text("{} is a scalar, not a vector or a matrix", a.shape.empty() ? "A" : "B"));
  }
  // A vector is a row on the left and a column on the right.
  a_ = a.shape.size() > 1 ? item_of(a, 2) : detail::transposed(item_of(a, 1));
  if (a.shape.size() == 1) a_.row_stride *= a_.cols;
  b_ = item_of(b, std::min<std::size_t>(b.shape.size(), 2));
  if (a_.cols != b_.rows)
    throw refusal(detail::text("the inner dimensions {} and {} differ", a_.cols, b_.rows));

  const std::vector<BatchAxis> axes = broadcast({a, 2}, {b, 2}, refusal);
  result_.shape.reserve(axes.size() + 2);
  for (const BatchAxis& axis : axes) result_.shape.push_back(axis.count);
  if (a.shape.size() > 1) result_.shape.push_back(a_.rows);
  if (b.shape.size() > 1) result_.shape.push_back(b_.cols);
  result_.dtype = npy::promote(a.dtype, b.dtype);
  if (!npy::array_bytes(result_.shape, result_.dtype))
    throw refusal("the result would be more than 2^63 bytes");

  axes_ = merged(axes);
  fold_batch_into_rows();
}

/// Matrices stacked on each other, times one B, are one tall product.
void Matmul::fold_batch_into_rows() {
  BatchAxis& inner = axes_.back();
  if (inner.count == 1 || inner.b_stride != 0) return;
  if (a_.rows == 1) a_.row_stride = inner.a_stride;
  if (inner.a_stride != a_.rows * a_.row_stride) return;
  a_.rows *= inner.count;
  inner = {};
}

void Matmul::for_each_piece(const Operand& a, const Operand& b, PieceLimits limits,
                            const std::function<void(detail::GemmProblem&)>& compute) const {
  const i64 m = a_.rows;
  const i64 n = b_.cols;
  const BatchAxis& inner = axes_.back();
  const auto run = [&](i64 a_offset, i64 b_offset, i64 rows, i64 batch) {
    detail::GemmProblem problem{detail::erase_scalar(1),
                                place(a_, a, a_offset, batch, inner.a_stride),
                                place(b_, b, b_offset, batch, inner.b_stride),
                                detail::erase_scalar(0),
                                {.type = {},
                                 .rows = rows,
                                 .cols = n,
                                 .row_stride = n,
                                 .col_stride = 1,
                                 .batch = batch,
                                 .batch_stride = rows * n}};
    problem.a.rows = rows;
    compute(problem);
  };
  if (std::ranges::count(result_.shape, 0) > 0) return run(0, 0, 0, 1);

  // Each piece reads all of B, which fewer rows than this would not repay.
  constexpr i64 efficient_rows = 256;
  const double row_cost = static_cast<double>(n) * static_cast<double>(std::max<i64>(depth(), 1));
  const i64 by_time = static_cast<i64>(limits.multiplications / row_cost);
  const i64 by_memory = std::max<i64>(limits.elements / n, 1);
  const i64 most_rows = std::min(std::max(by_time / efficient_rows, i64{1}) * efficient_rows, by_memory);
  const i64 most_items = std::max<i64>(std::min(by_time, most_rows) / m, 1);

  for (i64 first = 0; first < count_of(axes_); first += inner.count) {
    const auto [a_offset, b_offset] = offsets_of(axes_, first);
    for (i64 item = 0; item < inner.count; item += most_items) {
      for (i64 row = 0; row < m; row += most_rows) {
        run(a_offset + item * inner.a_stride + row * a_.row_stride, b_offset + item * inner.b_stride,
            std::min(most_rows, m - row), std::min(most_items, inner.count - item));
      }
    }
  }
}

void Matmul::for_each_product(const Operand& a, const Operand& b, const Operand& c,
                              const std::function<void(const detail::GemmProblem&)>& compute) const {
  const i64 elements = a_.rows * b_.cols;
  const auto multiply = [&](const Run& run) {
    const i64 count = run.axis.count;
    compute({detail::whole_number(1),
             place(a_, a, run.start.a, count, run.axis.a_stride),
             place(b_, b, run.start.b, count, run.axis.b_stride),
             detail::whole_number(0),
             {c.type, detail::advanced(c.data, run.first * elements, c.type), a_.rows, b_.cols, b_.cols, 1,
              count, run.step * elements}});
  };
  if (std::ranges::count(result_.shape, 0) > 0) return multiply({{0, 1, 1}, {}});
  for_each_run(axes_, multiply);
}

void counts_to_bools(char* data, i64 count, i64 width) {
  for (i64 i = 0; i < count; ++i) {
    data[i] = static_cast<char>(
        std::any_of(data + i * width, data + (i + 1) * width, [](char x) { return x != 0; }));
  }
}

}  // namespace inlay::arrays
