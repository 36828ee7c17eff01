local cutlass = require "cutlass"
local refused = dofile "tests/lua/support.lua".refused

assert(cutlass.check == cutlass_check and cutlass_gemm(3, 4, 5).precision == "fp32")

assert(cutlass_set_precision("TF32") == "tf32")
local product = cutlass_gemm(128, 64, 32)
assert(product.ok and product.m == 128 and product.n == 64 and product.k == 32 and product.compared == 128 * 64)
assert(product.precision == "tf32" and product.detail:find "tf32" and product.relative_error < 1e-3)

local check = cutlass_check(16)
assert(check.ok and check.passed == 8 and check.failed == 0 and check.rows[8].op == "linear")
assert(check.rows[1].precision == "fp32" and check.rows[1].relative_error < 1e-6)

local bench = cutlass_bench(32, 3)
assert(bench.repeats == 3 and bench.precision == "tf32" and 0 < bench.best_ms and bench.best_ms <= bench.ms)
assert(cutlass_gemm(0, 1, 1).compared == 0 and cutlass_bench(2.0).repeats == 10)

refused("fp32|tf32|fp16|bf16 expected, got 'fp8'", cutlass_set_precision, "fp8")
refused("bad argument #3", cutlass_gemm, 1, 2)
refused("got -1", cutlass_gemm, -1, 2, 3)
refused("integer from 1 to 2147483647 expected, got 0", cutlass_check, 0)
refused("got 'many'", cutlass_bench, 4, "many")
refused("out of memory", cutlass_bench, 1 << 30)
assert(cutlass_gemm().precision == "tf32")
cutlass_set_precision "fp32"
