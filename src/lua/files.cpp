// Matrices in .npy files.
#include "lua/functions.hpp"
#include "lua/matrix.hpp"
#include "npy/cast.hpp"
#include "npy/memory.hpp"
#include "npy/output_file.hpp"
#include "text/text.hpp"

namespace inlay::lua {

int load(lua_State* lua) {
  npy::Reader reader(Argument{lua, 1}.path());
  const npy::Header& header = reader.header();
  const npy::Shape& extents = header.shape;
  if (header.dtype.kind == npy::Dtype::Kind::complex || extents.empty() || extents.size() > 2) {
    throw Error(detail::text("{} holds {} {}, and not a real vector or matrix", npy::quote(reader.path()),
                             npy::format_shape(extents), header.dtype.name()));
  }
  const npy::Dtype dtype = header.dtype.type().is_integer() ? float64 : npy::promote(header.dtype, float32);
  const double widened = static_cast<double>(reader.bytes()) / header.dtype.bytes * dtype.bytes;
  npy::require_memory(2 * widened, detail::text("two copies of {}", npy::quote(reader.path())));
  npy::Array array = reader.load();
  npy::widen(array, dtype);

  const Shape shape = extents.size() == 1 ? Shape::vector(extents[0]) : Shape{extents[0], extents[1]};
  if (header.fortran_order && !shape.is_vector) {
    push_transpose(lua, {{shape.cols, shape.rows}, dtype, array.data.data()});
  } else {
    push_copy(lua, {shape, dtype, array.data.data()}, dtype);
  }
  return 1;
}

int save(lua_State* lua) {
  const Matrix& x = matrix_of({lua, 1});
  npy::OutputFile file(Argument{lua, 2}.path());
  const std::string header = npy::encode_header({x.dtype, x.shape.extents()});
  const i64 bytes = x.size() * x.dtype.bytes;
  file.reserve(std::ssize(header) + bytes);
  file.write(header.data(), header.size());
  file.write(x.data, bytes);
  file.commit();
  return 0;
}

}  // namespace inlay::lua
