// The tensor API: products, copies, and the questions about positions.
#include "mathdx/program.hpp"

namespace inlay::test {
namespace {

using detail::Real;
using reference::Matrix;

constexpr reference::Order by_rows = reference::Order::row_major;

/// Tiles of 64 x 16 x 32 cover a product of any size. Its functions come in three code objects, which
/// overlap.
TEST_P(Generated, ATiledProductInRegisters) {
  const Operators operators{
      {CUBLASDX_OPERATOR_SIZE, {64, 16, 32}},
      {CUBLASDX_OPERATOR_PRECISION, {COMMONDX_PRECISION_F16, COMMONDX_PRECISION_F16, COMMONDX_PRECISION_F32}},
      {CUBLASDX_OPERATOR_ALIGNMENT, {16, 16, 16}},
      {CUBLASDX_OPERATOR_BLOCK_DIM, {128, 1, 1}}};
  const cublasdxDescriptor h = describe(operators);
  const cublasdxTensor a = tensor(h, CUBLASDX_TENSOR_SUGGESTED_SMEM_A);
  const cublasdxTensor b = tensor(describe(operators), CUBLASDX_TENSOR_SUGGESTED_SMEM_B);
  const cublasdxTensor sums = tensor(h, CUBLASDX_TENSOR_SUGGESTED_ACCUMULATOR_C);
  const cublasdxTensor fragment = tensor(h, CUBLASDX_TENSOR_RMEM_C);
  const cublasdxTensor wide = like(fragment, COMMONDX_R_64F);
  const cublasdxTensor input = strided(COMMONDX_R_16F, {runtime, runtime}, {1, runtime});
  const cublasdxTensor output = strided(COMMONDX_R_64F, {runtime, runtime}, {runtime, 1});
  const cublasdxDeviceFunction load_b = function(LIBMATHDX_NONE, CUBLASDX_DEVICE_FUNCTION_COPY, {input, b});
  must(cublasdxSetDeviceFunctionOptionInt64(load_b, CUBLASDX_DEVICE_FUNCTION_OPTION_NUM_THREADS, 48));
  add("LOAD_A", function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {input, a}));
  add("LOAD_B", load_b);
  add("WAIT", function(h, CUBLASDX_DEVICE_FUNCTION_COPY_WAIT, {}));
  generate();
  add("SAME_WAIT", function(LIBMATHDX_NONE, CUBLASDX_DEVICE_FUNCTION_COPY_WAIT, {}));
  add("CLEAR", function(h, CUBLASDX_DEVICE_FUNCTION_CLEAR, {sums}));
  add("CREATE", function(h, CUBLASDX_DEVICE_FUNCTION_CREATE, {sums}));
  add("DESTROY", function(h, CUBLASDX_DEVICE_FUNCTION_DESTROY, {sums}));
  add("RESULTS", function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {sums, wide}));
  add("LOAD_C", function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {output, wide}));
  add("AXPBY", function(LIBMATHDX_NONE, CUBLASDX_DEVICE_FUNCTION_AXPBY, {wide, wide}));
  add("STORE_C", function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {wide, output}));
  generate();
  add("EXECUTE", function(h, CUBLASDX_DEVICE_FUNCTION_EXECUTE, {a, b, sums}));
  define_storage("A", a);
  define_storage("SUMS", sums);
  define_storage("WIDE", wide);
  if (!build(R"(
    FUNCTION LOAD_A(Ragged, T); FUNCTION LOAD_B(int*, Ragged, T); FUNCTION WAIT(); FUNCTION SAME_WAIT();
    FUNCTION CLEAR(T); FUNCTION CREATE(T); FUNCTION DESTROY(T); FUNCTION EXECUTE(T, T, T); FUNCTION RESULTS(T, T);
    FUNCTION LOAD_C(Ragged, T); FUNCTION AXPBY(void*, T, void*, T); FUNCTION STORE_C(T, Ragged);
    KERNEL __launch_bounds__(160) run(Arguments x) {
      const long long m = x.n[0], n = x.n[1], k = x.n[2], lda = x.n[3], ldb = x.n[4], ldc = x.n[5];
      const long long row = 64 * blockIdx.x, col = 16 * blockIdx.y;
      const T a{shared_bytes() + x.n[6]}, b{shared_bytes() + x.n[6] + A_BYTES};
      alignas(SUMS_ALIGNMENT) char sums[SUMS_BYTES];
      alignas(WIDE_ALIGNMENT) char results[WIDE_BYTES], old[WIDE_BYTES];
      CLEAR({sums});
      CREATE({sums});
      int rank = threadIdx.x - 100;
      for (long long step = 0; step < k; step += 32) {
        LOAD_A({x.a + 2 * (row + step * lda), {m - row, k - step}, {lda}}, a);
        LOAD_B(&rank, {x.b + 2 * (step + col * ldb), {k - step, n - col}, {ldb}}, b);
        WAIT();
        EXECUTE(a, b, {sums});
        SAME_WAIT();
      }
      const Ragged c{x.c + 8 * (row * ldc + col), {m - row, n - col}, {ldc}};
      RESULTS({sums}, {results});
      LOAD_C(c, {old});
      AXPBY(x.alpha, {results}, x.beta, {old});
      STORE_C({old}, c);
      DESTROY({sums});
    })"))
    return;

  // wgmma can read the tiles at one of these offsets at most.
  for (const auto [m, n, k, offset] :
       {std::array{64, 32, 64, 0}, {71, 19, 45, 0}, {71, 19, 45, 16}, {5, 3, 0, 0}}) {
    SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k << " at " << offset);
    const double beta = k == 64 ? 0 : -2;
    const Problem problem{Matrix::random({Real::fp16}, {m, k}, 1),
                          Matrix::random({Real::fp16}, {k, n}, 2),
                          beta == 0 ? Matrix({Real::fp64}, {m, n}, {by_rows})
                                    : Matrix::random({Real::fp64}, {m, n}, 3, {by_rows, n + 1}),
                          {3},
                          {beta}};
    const Arguments arguments = upload(problem, {m, n, k, m, k, problem.c.operand().row_stride, offset});
    machine_->launch("run", {{(m + 63U) / 64, (n + 15U) / 16, 1}, {160, 1, 1}, 8192}, arguments);
    judge(problem, arguments, product_of(problem), {.sum_digits = 24});
  }
}

/// It computes C twice: in shared memory, and by way of a fragment.
TEST_P(Generated, AProductInPlainLayouts) {
  const cublasdxDescriptor h = describe({{CUBLASDX_OPERATOR_SIZE, {13, 6, 5}},
                                         {CUBLASDX_OPERATOR_PRECISION, {COMMONDX_PRECISION_F64}},
                                         {CUBLASDX_OPERATOR_LEADING_DIMENSION, {7, 5, 15}},
                                         {CUBLASDX_OPERATOR_BLOCK_DIM, {10, 2, 1}}});
  const cublasdxTensor a = tensor(h, CUBLASDX_TENSOR_SMEM_A);
  const cublasdxTensor b = tensor(h, CUBLASDX_TENSOR_GMEM_B);
  const cublasdxTensor c = tensor(h, CUBLASDX_TENSOR_SMEM_C);
  const cublasdxTensor output = tensor(h, CUBLASDX_TENSOR_GMEM_C);
  const cublasdxTensor fragment = tensor(h, CUBLASDX_TENSOR_SUGGESTED_RMEM_C);
  add("LOAD_A", function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {tensor(h, CUBLASDX_TENSOR_GMEM_A), a}));
  add("LOAD_C", function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {output, c}));
  add("STORE_C", function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {c, output}));
  add("WAIT", function(h, CUBLASDX_DEVICE_FUNCTION_COPY_WAIT, {}));
  add("UPDATE", function(h, CUBLASDX_DEVICE_FUNCTION_EXECUTE, {a, b, c}));
  add("CLEAR", function(h, CUBLASDX_DEVICE_FUNCTION_CLEAR, {fragment}));
  add("ADD", function(h, CUBLASDX_DEVICE_FUNCTION_EXECUTE, {a, b, fragment}));
  add("AXPBY", function(h, CUBLASDX_DEVICE_FUNCTION_AXPBY, {fragment, c}));
  define_storage("A", a);
  define_storage("FRAGMENT", fragment);
  if (!build(R"(
    FUNCTION LOAD_A(Leading, T); FUNCTION LOAD_C(Leading, T); FUNCTION STORE_C(T, Leading); FUNCTION WAIT();
    FUNCTION UPDATE(void*, T, Leading, void*, T); FUNCTION CLEAR(T); FUNCTION ADD(T, Leading, T);
    FUNCTION AXPBY(void*, T, void*, T);
    KERNEL run(Arguments x) {
      const T a{shared_bytes()}, c{shared_bytes() + A_BYTES};
      LOAD_A({x.a, {6}}, a);
      LOAD_C({x.c, {14}}, c);
      WAIT();
      if (x.n[0] == 0) {
        UPDATE(x.alpha, a, {x.b, {9}}, x.beta, c);
      } else {
        alignas(FRAGMENT_ALIGNMENT) char sums[FRAGMENT_BYTES];
        double half = *static_cast<double*>(x.alpha) / 2;
        CLEAR({sums});
        ADD(a, {x.b, {9}}, {sums});
        ADD(a, {x.b, {9}}, {sums});
        AXPBY(&half, {sums}, x.beta, c);
      }
      WAIT();
      STORE_C(c, {x.c, {14}});
    })"))
    return;

  const Problem problem{Matrix::random({Real::fp64}, {13, 5}, 1, {by_rows, 6}),
                        Matrix::random({Real::fp64}, {5, 6}, 2, {{}, 9}),
                        Matrix::random({Real::fp64}, {13, 6}, 3, {{}, 14}),
                        {3},
                        {-2}};
  const long long bytes =
      trait(a, CUBLASDX_TENSOR_TRAIT_STORAGE_BYTES) + trait(c, CUBLASDX_TENSOR_TRAIT_STORAGE_BYTES);
  for (const int in_registers : {0, 1}) {
    const Arguments arguments = upload(problem, {in_registers});
    machine_->launch("run", {{1, 1, 1}, {10, 2, 1}, bytes}, arguments);
    judge(problem, arguments, product_of(problem));
  }
}

/// Each element of C is written by the thread that holds it, or through a swizzled tile; and a batch is
/// moved.
TEST_P(Generated, PositionsAndBatches) {
  const cublasdxDescriptor h = describe(
      {{CUBLASDX_OPERATOR_SIZE, {24, 10, 16}}, {CUBLASDX_OPERATOR_PRECISION, {COMMONDX_PRECISION_F16}}});
  const cublasdxTensor fragment = like(tensor(h, CUBLASDX_TENSOR_RMEM_C), COMMONDX_R_32F);
  const cublasdxTensor sums = tensor(h, CUBLASDX_TENSOR_ACCUMULATOR_C);
  const cublasdxTensor swizzled = like(tensor(h, CUBLASDX_TENSOR_SUGGESTED_SMEM_A), COMMONDX_R_32F);
  const cublasdxTensor whole = strided(COMMONDX_R_32F, {24, 16}, {1, 24});
  const cublasdxTensor batch = strided(COMMONDX_R_32F, {runtime, runtime, runtime}, {1, runtime, runtime});
  const cublasdxTensor across = strided(COMMONDX_R_32F, {24, 8, 2}, {8, 1, 192}, CUBLASDX_MEMORY_SPACE_SMEM);
  add("LOAD",
      function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {strided(COMMONDX_R_32F, {24, 10}, {1, 24}), fragment}));
  add("ELEMENT", function(h, CUBLASDX_DEVICE_FUNCTION_MAP_IDX2CRD, {fragment}));
  add("PLACE", function(LIBMATHDX_NONE, CUBLASDX_DEVICE_FUNCTION_MAP_IDX2CRD_PARTITIONER, {sums}));
  add("IS_ACTIVE", function(h, CUBLASDX_DEVICE_FUNCTION_IS_THREAD_ACTIVE, {fragment}));
  add("IS_PREDICATED", function(h, CUBLASDX_DEVICE_FUNCTION_IS_PREDICATED, {fragment}));
  add("IS_INSIDE", function(h, CUBLASDX_DEVICE_FUNCTION_IS_INDEX_IN_BOUNDS, {fragment}));
  add("STAGE", function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {whole, swizzled}));
  add("WALK", function(h, CUBLASDX_DEVICE_FUNCTION_MAP_IDX2CRD, {swizzled}));
  add("FIND", function(h, CUBLASDX_DEVICE_FUNCTION_MAP_CRD2IDX, {swizzled}));
  add("GATHER", function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {batch, across}));
  add("CLEAR", function(LIBMATHDX_NONE, CUBLASDX_DEVICE_FUNCTION_CLEAR, {batch}));
  add("WAIT", function(h, CUBLASDX_DEVICE_FUNCTION_COPY_WAIT, {}));
  define("COUNT", trait(fragment, CUBLASDX_TENSOR_TRAIT_LOGICAL_SIZE));
  define("THREADS", trait(h, CUBLASDX_TRAIT_BLOCK_SIZE, 1)[0]);
  if (!build(R"(
    FUNCTION LOAD(T, T); FUNCTION ELEMENT(T, int*, int*, int*, void*); FUNCTION PLACE(int*, int*, int*);
    FUNCTION IS_ACTIVE(int*); FUNCTION IS_PREDICATED(int*); FUNCTION IS_INSIDE(int*, int*); FUNCTION STAGE(T, T);
    FUNCTION WALK(T, int*, int*, int*, void*); FUNCTION FIND(T, int*, int*, int*, void*);
    FUNCTION GATHER(Batch, T); FUNCTION CLEAR(Batch); FUNCTION WAIT();
    // Each of these kernels adds A to C.
    KERNEL by_fragments(Arguments x) {
      float* c = reinterpret_cast<float*>(x.c);
      alignas(16) float held[COUNT];
      int is_active, is_predicated, is_inside, beyond = COUNT;
      IS_ACTIVE(&is_active), IS_PREDICATED(&is_predicated), IS_INSIDE(&beyond, &is_inside);
      if (!is_predicated || is_inside || (is_active && threadIdx.x >= THREADS)) __trap();
      LOAD({x.a}, {held});
      #pragma unroll
      for (int i = 0; i < COUNT; ++i) {
        int index = i, row, col, same_row, same_col;
        float value;
        IS_INSIDE(&index, &is_inside), PLACE(&index, &row, &col), ELEMENT({held}, &index, &same_row, &same_col, &value);
        if (is_inside && (!is_active || row != same_row || col != same_col)) __trap();
        if (is_inside) c[row + 24 * col] += value;
      }
      for (int i = 240 + threadIdx.x; i < 384; i += blockDim.x) c[i] += reinterpret_cast<float*>(x.a)[i];
    }
    KERNEL by_indices(Arguments x) {
      STAGE({x.a}, {shared_bytes()});
      WAIT();
      for (int index = threadIdx.x; index < 384; index += blockDim.x) {
        int row, col, offset;
        float value, same;
        WALK({shared_bytes()}, &index, &row, &col, &value), FIND({shared_bytes()}, &row, &col, &offset, &same);
        if (index != row + 24 * col || same != value || reinterpret_cast<float*>(shared_bytes())[offset] != value) __trap();
        reinterpret_cast<float*>(x.c)[index] += value;
      }
    }
    KERNEL by_items(Arguments x) {
      const Batch a{x.a, {24, 8, 2}, {24, 192}};
      GATHER(a, {shared_bytes()});
      WAIT();
      if (threadIdx.x == 0) CLEAR(a);
      WAIT();
      for (int i = threadIdx.x; i < 384; i += blockDim.x) {
        const float staged = reinterpret_cast<float*>(shared_bytes())[i / 192 * 192 + i % 24 * 8 + i / 24 % 8];
        reinterpret_cast<float*>(x.c)[i] += staged + reinterpret_cast<float*>(x.a)[i];
      }
    })"))
    return;

  Problem problem{Matrix::random({Real::fp32}, {24, 16}, 1),
                  Matrix({Real::fp32}, {16, 16}),
                  Matrix::random({Real::fp32}, {24, 16}, 2),
                  {1},
                  {1}};
  for (int i = 0; i < 256; ++i) reference::set(problem.b.operand(), {i % 16, i / 16}, i % 17 == 0 ? 1 : 0);
  for (const char* kernel : {"by_fragments", "by_indices", "by_items"}) {
    SCOPED_TRACE(kernel);
    const Arguments arguments = upload(problem);
    machine_->launch(kernel, {{1, 1, 1}, {96, 1, 1}, 1536}, arguments);
    judge(problem, arguments, product_of(problem));
  }
}

/// A tile goes into a corner of C by way of each thread's own array, and of shared memory at an odd address.
TEST_P(Generated, ACopyIntoGlobalMemoryKeepsWhatItDoesNotCover) {
  const cublasdxDescriptor h = describe({{CUBLASDX_OPERATOR_SIZE, {4, 4, 4}},
                                         {CUBLASDX_OPERATOR_ALIGNMENT, {16, 16, 16}},
                                         {CUBLASDX_OPERATOR_BLOCK_DIM, {3, 1, 1}}});
  const cublasdxTensor own = strided(COMMONDX_R_32F, {4, 4}, {1, 4}, CUBLASDX_MEMORY_SPACE_RMEM);
  const cublasdxTensor staged = tensor(h, CUBLASDX_TENSOR_SUGGESTED_SMEM_C);
  const auto copy = [](cublasdxTensor from, cublasdxTensor to) {
    const cublasdxDeviceFunction made = function(LIBMATHDX_NONE, CUBLASDX_DEVICE_FUNCTION_COPY, {from, to});
    must(cublasdxSetDeviceFunctionOptionInt64(made, CUBLASDX_DEVICE_FUNCTION_OPTION_NUM_THREADS, 3));
    must(cublasdxSetDeviceFunctionOptionInt64(made, CUBLASDX_DEVICE_FUNCTION_OPTION_COPY_ALIGNMENT, 4));
    return made;
  };
  add("TAKE", copy(strided(COMMONDX_R_32F, {4, 4}, {1, 4}), own));
  add("STAGE", copy(own, staged));
  add("STORE", copy(staged, strided(COMMONDX_R_32F, {runtime, runtime}, {1, runtime})));
  add("WAIT", function(h, CUBLASDX_DEVICE_FUNCTION_COPY_WAIT, {}));
  if (!build(R"(
    FUNCTION TAKE(int*, T, T); FUNCTION STAGE(int*, T, T); FUNCTION STORE(int*, T, Ragged); FUNCTION WAIT();
    KERNEL run(Arguments x) {
      int rank = threadIdx.x;
      float own[16];
      TAKE(&rank, {x.a}, {own});
      if (rank == 1) STAGE(&rank, {own}, {shared_bytes() + 4});
      WAIT();
      STORE(&rank, {shared_bytes() + 4}, {x.c, {x.n[0], x.n[1]}, {x.n[0]}});
    })"))
    return;

  for (const auto [m, n] : {std::array{8, 6}, {3, 5}}) {
    const Problem problem{Matrix::random({Real::fp32}, {4, 4}, 1),
                          Matrix({Real::fp32}, {1, 1}),
                          Matrix::random({Real::fp32}, {m, n}, 2),
                          {},
                          {}};
    const Arguments arguments = upload(problem, {m, n});
    machine_->launch("run", {{1, 1, 1}, {3, 1, 1}, 68}, arguments);
    const Matrix c = download_c(problem, arguments);
    for (int i = 0; i < m * n; ++i) {
      const Matrix& expected = i % m < 4 && i / m < 4 ? problem.a : problem.c;
      EXPECT_EQ(reference::get(c.operand(), {i % m, i / m}),
                reference::get(expected.operand(), {i % m, i / m}))
          << i;
    }
  }
}

}  // namespace
}  // namespace inlay::test
