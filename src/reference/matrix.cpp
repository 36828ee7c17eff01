#include "reference/matrix.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "reference/random.hpp"

namespace inlay::reference {
namespace {

constexpr unsigned char guard = 0xff;

}  // namespace

Matrix::Matrix(Type type, Shape shape, const Storage& storage) : storage_(storage) {
  if (std::min({shape.rows, shape.cols, shape.batch, storage.offset, storage.tail}) < 0) {
    throw std::invalid_argument("a matrix cannot have a negative extent, offset or tail");
  }
  const bool row_major = storage.order == Order::row_major;
  const i64 length = row_major ? shape.cols : shape.rows;
  const i64 lines = row_major ? shape.rows : shape.cols;
  if (storage_.leading == 0) storage_.leading = std::max<i64>(length, 1);
  if (storage_.batch_stride == 0) storage_.batch_stride = storage_.leading * lines;
  const i64 item_span = length == 0 || lines == 0 ? 0 : (lines - 1) * storage_.leading + length;
  if (storage_.leading < length || storage_.batch_stride < item_span) {
    throw std::invalid_argument("the leading dimension or batch stride makes a matrix's elements overlap");
  }

  layout_.type = type;
  layout_.rows = shape.rows;
  layout_.cols = shape.cols;
  layout_.row_stride = row_major ? storage_.leading : 1;
  layout_.col_stride = row_major ? 1 : storage_.leading;
  layout_.batch = shape.batch;
  layout_.batch_stride = storage_.batch_stride;

  const bool empty = item_span == 0 || shape.batch == 0;
  const i64 span = empty ? 0 : (shape.batch - 1) * storage_.batch_stride + item_span;
  bytes_ = static_cast<std::size_t>((storage.offset + span + storage.tail) * type.bytes());
  Line guards{};
  std::memset(&guards, guard, sizeof guards);
  lines_.assign(std::max<std::size_t>((bytes_ + sizeof(Line) - 1) / sizeof(Line), 1), guards);
}

Matrix Matrix::random(Type type, Shape shape, u64 seed, const Storage& storage) {
  Matrix matrix(type, shape, storage);
  fill_random(matrix.operand(), seed);
  return matrix;
}

Operand Matrix::operand_in(void* allocation) const {
  Operand operand = layout_;
  operand.data = static_cast<unsigned char*>(allocation) + storage_.offset * layout_.type.bytes();
  return operand;
}

bool Matrix::guards_intact() const {
  const auto is_guard = [](unsigned char byte) { return byte == guard; };
  const Operand elements = operand();
  const bool row_major = storage_.order == Order::row_major;
  const i64 length = row_major ? elements.cols : elements.rows;
  const i64 lines = row_major ? elements.rows : elements.cols;
  const auto* start = static_cast<const unsigned char*>(allocation());
  const unsigned char* gap = start;
  for (i64 item = 0; item < elements.batch && length > 0; ++item) {
    for (i64 line = 0; line < lines; ++line) {
      const unsigned char* first = address_of(elements, {row_major ? line : 0, row_major ? 0 : line, item});
      if (!std::all_of(gap, first, is_guard)) return false;
      gap = first + length * elements.type.bytes();
    }
  }
  return std::all_of(gap, start + lines_.size() * sizeof(Line), is_guard);
}

}  // namespace inlay::reference
