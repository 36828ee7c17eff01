#include "cli/matmul.hpp"

#include <algorithm>

#include "inlay/host/options.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

using detail::Operand;

/// The last two axes. A vector is a row on the left and a column on the right.
Operand matrix_of(const npy::Header& header, bool is_left) {
  const std::size_t rank = header.shape.size();
  const npy::Shape strides = header.strides();
  const i64 last = header.shape.back();
  if (rank > 1) {
    return {.type = {},
            .rows = header.shape[rank - 2],
            .cols = last,
            .row_stride = strides[rank - 2],
            .col_stride = strides.back()};
  }
  if (is_left) return {.type = {}, .rows = 1, .cols = last, .row_stride = last, .col_stride = 1};
  return {.type = {}, .rows = last, .cols = 1, .row_stride = 1, .col_stride = 1};
}

/// `layout` over the array that `array` gives the type and start of.
Operand place(Operand layout, const Operand& array, i64 offset, i64 batch, i64 batch_stride) {
  layout.type = array.type;
  layout.data = static_cast<char*>(array.data) + offset * array.type.bytes();
  layout.batch = batch_stride == 0 ? 1 : batch;
  layout.batch_stride = batch_stride;
  return layout;
}

}  // namespace

Matmul::Matmul(const npy::Header& a, const npy::Header& b) {
  const auto refusal = [&](const std::string& cause) {
    return Error(detail::text("cannot multiply {} by {}: {}", npy::format_shape(a.shape),
                              npy::format_shape(b.shape), cause));
  };
  if (a.shape.empty() || b.shape.empty()) {
    throw refusal(detail::text("{} is a scalar, not a vector or a matrix", a.shape.empty() ? "A" : "B"));
  }
  a_ = matrix_of(a, true);
  b_ = matrix_of(b, false);
  if (a_.cols != b_.rows)
    throw refusal(detail::text("the inner dimensions {} and {} differ", a_.cols, b_.rows));

  const std::vector<BatchAxis> axes = broadcast({a, 2}, {b, 2}, refusal);
  for (const BatchAxis& axis : axes) result_.shape.push_back(axis.count);
  if (a.shape.size() > 1) result_.shape.push_back(a_.rows);
  if (b.shape.size() > 1) result_.shape.push_back(b_.cols);
  result_.dtype = npy::promote(a.dtype, b.dtype);
  if (!npy::array_bytes(result_.shape, result_.dtype))
    throw refusal("the result would be more than 2^63 bytes");

  for (const BatchAxis& axis : axes) add_axis(axis);
  fold_batch_into_rows();
}

/// Appends a faster axis, merged with the one before if both inputs run on evenly.
void Matmul::add_axis(BatchAxis axis) {
  if (axis.count == 1) return;
  const bool merges =
      inner_.a_stride == axis.a_stride * axis.count && inner_.b_stride == axis.b_stride * axis.count;
  if (merges) {
    axis.count *= inner_.count;
  } else if (inner_.count != 1) {
    outer_.push_back(inner_);
  }
  inner_ = axis;
}

/// Matrices stacked on each other, times one B, are one tall product.
void Matmul::fold_batch_into_rows() {
  if (inner_.count == 1 || inner_.b_stride != 0) return;
  if (a_.rows == 1) a_.row_stride = inner_.a_stride;
  if (inner_.a_stride != a_.rows * a_.row_stride) return;
  a_.rows *= inner_.count;
  inner_ = {};
}

void Matmul::for_each_piece(const Operand& a, const Operand& b, PieceLimits limits,
                            const std::function<void(detail::GemmProblem&)>& compute) const {
  const i64 m = a_.rows;
  const i64 n = b_.cols;
  const auto run = [&](i64 a_offset, i64 b_offset, i64 rows, i64 batch) {
    detail::GemmProblem problem{detail::erase_scalar(1),
                                place(a_, a, a_offset, batch, inner_.a_stride),
                                place(b_, b, b_offset, batch, inner_.b_stride),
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

  i64 outer_count = 1;
  for (const BatchAxis& axis : outer_) outer_count *= axis.count;
  for (i64 outer = 0; outer < outer_count; ++outer) {
    const auto [a_offset, b_offset] = offsets_of(outer_, outer);
    for (i64 item = 0; item < inner_.count; item += most_items) {
      for (i64 row = 0; row < m; row += most_rows) {
        run(a_offset + item * inner_.a_stride + row * a_.row_stride, b_offset + item * inner_.b_stride,
            std::min(most_rows, m - row), std::min(most_items, inner_.count - item));
      }
    }
  }
}

void counts_to_bools(char* data, i64 count, i64 width) {
  for (i64 i = 0; i < count; ++i) {
    data[i] = static_cast<char>(
        std::any_of(data + i * width, data + (i + 1) * width, [](char x) { return x != 0; }));
  }
}

}  // namespace inlay::cli
