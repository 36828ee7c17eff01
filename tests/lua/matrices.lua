local inlay = require "inlay"
local refused = dofile "tests/lua/support.lua".refused
local matrix = inlay.matrix

local a = matrix {{1, 2, 3}, {4, 5, 0.1}}
assert(table.concat({a:shape()}, "x") == "2x3" and a:dtype() == "float64" and a:backend() == nil)
assert(a:get(2, 3) == 0.1 and a:totable()[2][1] == 4 and a:transpose() == matrix {{1, 4}, {2, 5}, {3, 0.1}})
assert(matrix(a, "Float32"):get(2, 3) == string.unpack("f", string.pack("f", 0.1)))
assert(tostring(a) == "(2, 3) float64\n{{1, 2, 3},\n {4, 5, 0.1}}")
assert(tostring(inlay.zeros(1, 9, "fp32")) == "(1, 9) float32\n{{0, 0, 0, 0, 0, 0, 0, 0, ...}}")
assert(inlay.identity(2) == matrix {{1, 0}, {0, 1}} and inlay.zeros(2, 0) == matrix {{}, {}})

local copy = matrix(a)
copy:set(1, 2, 7)
assert(copy:get(1, 2) == 7 and a:get(1, 2) == 2 and copy ~= a and a ~= io.stdout)

local v = matrix(table.pack(1, 2))
v:set(2, 9)
assert(select("#", v:shape()) == 1 and v:get(2) == 9 and v:totable()[2] == 9 and v ~= matrix {{1}, {9}})

assert(a + a == 2 * a and a * 2 - a == a and -a == a * -1 and a / 4 == a * 0.25 and v + {1, 1} == matrix {2, 10})
assert((matrix(a, "float32") * 2):dtype() == "float32" and (matrix(a, "float32") + a):dtype() == "float64")
local nan = 0 * matrix {math.huge}
assert(nan:get(1) ~= nan:get(1) and nan ~= matrix(nan))

refused("matrix or table expected, got nil", matrix)
refused("row 2 has length 1, and row 1 has 2", matrix, {{1, 2}, {3}})
refused("entry 2 of row 1 is '2', not a number", matrix, {{1, "2"}})
refused("entry 2 of the table is 3, not a row", matrix, {{1}, 3})
refused("entry 1 of row 1 is table, not a number", matrix, {{{1}}})
refused("has the key 0", matrix, {[0] = 1, 2})
refused("has the key 'x'", matrix, {x = 1})
refused("has a nil among its 3 entries", matrix, {1, nil, 3})
refused("has 2 entries, but its n is 3", matrix, table.pack(1, 2, nil))
refused("float32|float64", matrix, {}, "int8")
refused("bad argument #1 to 'inlay.zeros' (integer from 0 to", inlay.zeros, -1, 1)
refused("got 1.5", inlay.identity, 1.5)
refused("out of memory: the elements of (1099511627776, 1099511627776)", inlay.identity, 1 << 40)
refused("integer from 1 to 2 expected, got 3", a.get, a, 3, 1)
refused("integer from 1 to 3 expected, got 0", a.set, a, 1, 0, 1)
refused("number expected, got nil", a.set, a, 1, 1)
refused("a vector has one index", v.set, v, 1, 1, 5)
refused("matrix expected, got userdata", a.shape, io.stdout)
refused("the shapes (2, 3) and (2,) differ", function() return a + v end)
refused("matrix or table expected, got 1", function() return a + 1 end)
refused("number expected", function() return 1 / a end)

-- Tables are read raw, and a second copy of the module takes the first one's matrices.
assert(matrix(setmetatable({1}, {__len = error, __index = error, __pairs = error})) == matrix {1})
if not starved then
  package.loaded.inlay = nil
  assert(require "inlay".matrix(a) == a)
end

-- The collector sees the elements, so dead matrices do not pile up.
for _ = 1, 50 do inlay.zeros(256, 512) end
assert(collectgarbage "count" < 25 * 1024)
