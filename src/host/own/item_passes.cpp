#include "host/item_passes.hpp"

#include "host/type_names.hpp"
#include "jit/load.hpp"
#include "jit/memo.hpp"
#include "text/text.hpp"

namespace inlay::detail {

void own_item_pass(ItemPass pass, Type type, const ItemPassArguments& arguments, cuda::Device& device,
                   cuda::StreamHandle stream) {
  struct Key {
    ItemPass pass;
    int device;
    Type type;
    short is_long;
  };
  const bool copies = pass == ItemPass::copy;
  const i64 count = arguments.batch * (copies ? arguments.rows * arguments.cols : 1);
  const bool is_long = copies && count > i64{1} << 31;
  static jit::Memo<Key, cuda::Kernel> kernels;
  const cuda::Kernel& kernel = kernels.get({pass, device.ordinal(), type, is_long}, [&] {
    const std::string element = source_name_of(type);
    return jit::load_kernel(device, "inlay/kernels/around_solve.cuh",
                            copies ? text("inlay::detail::copy_items_kernel<{}, inlay::detail::{}>", element,
                                          is_long ? "u64" : "u32")
                                   : text("inlay::detail::item_pass_kernel<{}, inlay::detail::ItemPass({})>",
                                          element, static_cast<int>(pass)));
  });
  const i64 blocks = ceil_div<i64>(count, i64{item_pass_threads} * (copies ? copied_by_a_thread : 1));
  kernel.launch({static_cast<unsigned>(blocks)}, {item_pass_threads}, stream, arguments);
}

}  // namespace inlay::detail
