-- What only embedded.cpp can show. LeakSanitizer fails the run if any error has leaked memory.
assert(inlay == require "inlay" and cutlass.gemm == cutlass_gemm)

local function open_descriptors()
  local count = 0
  for number = 0, 255 do
    local file <close> = io.open("/proc/self/fdinfo/" .. number)
    if file then count = count + 1 end
  end
  return count
end
local descriptors = open_descriptors()

if fake_cublas then
  fake_cublas(1)
  assert(cutlass_gemm(4, 4, 4).detail == "cublas_fp32")
  assert(inlay.gemm({{3}}, {{5}}, {backend = "cublas"}):backend() == "cublas")
  fake_cublas(1.0001)
  local passed, message, check = cutlass_check(8)
  assert(passed == false and message:find "expected" and check.failed == 8 and not check.rows[1].ok)
  assert(not cutlass_gemm(4, 4, 4) and select(3, cutlass_bench(4, 1)).error_over_bound > 1)
  fake_cublas(nil)
  assert(cutlass_gemm(4, 4, 4).detail:find "^host_fp32 .*cuBLAS")
end

dofile "tests/lua/modules.lua"

cutlass_set_precision "tf32"
assert(is_tf32_in_cpp())

-- Each call loses its first allocation, then its second, and so on until it has enough.
local a = inlay.matrix {{4, 1}, {2, 3}}
for name, call in pairs {
  load = function() return inlay.load "examples/data/a.npy" end,
  gemm = function() return inlay.gemm(a, {{1}, {2}}, {c = {{1}, {2}}, precision = "native"}) end,
  linear = function() return inlay.linear(a, a, {1, 2}, {activation = "relu"}) end,
  solve = function() return inlay.solve(a, {1, 2}) end,
  operators = function() return -(a * a + a) / 2 end,
  tostring = function() return tostring(a) end,
  totable = function() return a:totable() end,
  check = function() return cutlass_check(2) end,
  bench = function() return cutlass_bench(2, 2) end,
  refusal = function()
    local _, message = pcall(inlay.load, "CMakeLists.txt")
    return message:find "%.npy" or error(message, 0)
  end,
} do
  for allowed = 0, math.huge do
    local succeeded, result = starved(allowed, call)
    if succeeded then
      assert(allowed > 0 and result, name)
      break
    end
    assert(result == "not enough memory", result)
  end
end

collectgarbage()
assert(open_descriptors() == descriptors, "a file was left open")
