local inlay = require "inlay"
local support = dofile "tests/lua/support.lua"
local matrix, gemm, linear, solve = inlay.matrix, inlay.gemm, inlay.linear, inlay.solve
local near, product, random, refused = support.near, support.product, support.random, support.refused
math.randomseed(1)

for dtype, unit in pairs {float32 = 2 ^ -24, float64 = 2 ^ -53} do
  local a, b, c = matrix(random(19, 23), dtype), matrix(random(23, 17), dtype), matrix(random(19, 17), dtype)
  local ab, bound = product(a, b), 4 * 23 * unit
  near(a * b, 19, 17, bound, ab)
  local before = matrix(c)
  local result = gemm(a, b, {alpha = 0.5, beta = -2, c = c, backend = "CPU"})
  near(result, 19, 17, bound, function(i, j) return 0.5 * ab(i, j) - 2 * c:get(i, j) end)
  assert(c == before and result:dtype() == dtype and table.concat({result:backend()}, ": ") == "cpu: it was asked for")

  local bias = matrix(random(1, 17)[1])
  for name, activation in pairs {
    none = function(x) return x end,
    relu = function(x) return math.max(x, 0) end,
    silu = function(x) return x / (1 + math.exp(-x)) end,
  } do
    local y = linear(a, b:transpose(), bias, {activation = name})
    near(y, 19, 17, 2 * bound, function(i, j) return activation(ab(i, j) + bias:get(j)) end)
  end

  local square = matrix(random(19, 19), dtype)
  local original = matrix(square)
  local x = solve(square, c)
  local largest = 0
  for _, row in ipairs(x:totable()) do largest = math.max(largest, -math.min(table.unpack(row)), table.unpack(row)) end
  near(c, 19, 17, 4 * 19 * unit * largest, product(square, x))
  assert(square == original and c == before and x:dtype() == dtype)
end

-- Vectors are rows on the left, and columns on the right.
local a = matrix {{1, 2}, {3, 4}}
assert(a * {1, 10} == matrix {21, 43} and {1, 10} * a == matrix {31, 42} and gemm({1, 2}, {3, 4}) == 11)
assert(linear({1, 10}, a) == matrix {21, 43} and solve({{0, 2}, {4, 0}}, {2, 8}) == matrix {2, 1})
assert(gemm(a, gemm(a, a), {c = a}) == a * a * a + a)
for name, at_one in pairs {gelu = 0.8413447461, gelu_tanh = 0.8411919906} do
  assert(math.abs(linear({1}, {{1}}, nil, {activation = name}):get(1) - at_one) < 1e-9)
end

-- Edges on which other libraries have failed.
local nan = a * (0 / 0)
assert(gemm(a, a, {c = nan, beta = 0}) == a * a and gemm(nan, nan, {alpha = 0, c = a, beta = 2}) == 2 * a)
assert(inlay.zeros(2, 0) * inlay.zeros(0, 3) == inlay.zeros(2, 3) and inlay.zeros(0, 2) * a == inlay.zeros(0, 2))
assert(solve(inlay.zeros(0, 0), {}) == matrix {} and linear(inlay.zeros(1, 0), {{}, {}}, {5, 6}) == matrix {{5, 6}})
local x, one = matrix({1024.5}, "float32"), matrix({1}, "float32")
require "cutlass".set_precision "bf16" -- which is for the facade alone
assert(gemm(x, one) == 1024.5 and gemm(x, one, {precision = "bf16", backend = "cpu"}) == 1024)
cutlass_set_precision "fp32"

refused("cannot multiply (2, 2) by (3,): the inner dimensions 2 and 3 differ", gemm, a, {1, 2, 3})
refused("bad argument #2", gemm, a, "a")
refused("table of options expected, got 'tf32'", gemm, a, a, "tf32")
refused("option 'alpah' is not one of alpha|beta|", gemm, a, a, {alpah = 2})
refused("option alpha: number expected, got '2'", gemm, a, a, {alpha = "2"})
refused("option beta: it scales the option c", gemm, a, a, {beta = 1})
refused("option c: it is (2,), and the product is (2, 2)", gemm, a, a, {c = {1, 2}})
refused("option backend: auto|inlay|cublas|cpu expected, got 'gpu'", gemm, a, a, {backend = "gpu"})
refused("precision tf32 is for fp32 inputs", gemm, a, a, {precision = "tf32"})
refused("fp32 inputs have only 23", gemm, x, x, {mantissa_bits = 52})
refused("must be a vector of 2", linear, a, a, {1, 2, 3})
refused("x's columns must equal w's columns", linear, a, {{1}})
refused("w is a vector", linear, a, {1, 2})
refused("none|relu|gelu|gelu_tanh|silu expected", linear, a, a, nil, {activation = "tanh"})
refused("singular: pivot 2 of 2 is zero", solve, {{1, 2}, {2, 4}}, {1, 1})
refused("(1, 2) is not a square matrix", solve, {{1, 2}}, {1})
refused("(3,) must have 2 rows", solve, a, {1, 2, 3})
