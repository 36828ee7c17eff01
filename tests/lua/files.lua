local inlay = require "inlay"
local support = dofile "tests/lua/support.lua"
local matrix, refused = inlay.matrix, support.refused

local path = os.tmpname()
local _ <close> = setmetatable({}, {__close = function() os.remove(path) end})

local function contents(name)
  local file <close> = assert(io.open(name, "rb"))
  return file:read "a"
end

local function load_npy(descr, fortran_order, shape, data)
  local header = ("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n"):format(descr, fortran_order, shape)
  assert(io.open(path, "wb")):write("\x93NUMPY\1\0", string.pack("<s2", header), data):close()
  return inlay.load(path)
end

-- NumPy wrote this file.
local a = inlay.load "examples/data/a.npy"
a:save(path)
assert(contents(path) == contents "examples/data/a.npy")
for _, x in ipairs {matrix(support.random(3, 5)), matrix({0.1, 2}, "float32"), inlay.zeros(0, 4)} do
  x:save(path)
  assert(inlay.load(path) == x and inlay.load(path):dtype() == x:dtype())
end

assert(load_npy(">f8", "True", "(2, 3)", string.pack(">dddddd", 1, 2, 3, 4, 5, 6.5)) == matrix {{1, 3, 5}, {2, 4, 6.5}})
assert(load_npy("<i4", "False", "(2,)", string.pack("<i4i4", -1, 16777217)) == matrix {-1, 16777217})
assert(load_npy("|b1", "False", "(2,)", "\0\7") == matrix {0, 1})
local half = load_npy("<f2", "False", "(1,)", "\0\x3e")
assert(half:get(1) == 1.5 and half:dtype() == "float32")

refused("holds (1,) complex64, and not a real vector or matrix", load_npy, "<c8", "False", "(1,)", ("\0"):rep(8))
refused("holds (1, 1, 1) float32", load_npy, "<f4", "False", "(1, 1, 1)", "\0\0\0\0")
refused("is cut off", load_npy, "<f4", "False", "(99999999, 99999999)", "\0\0\0\0")
refused("pickled Python objects", load_npy, "|O", "False", "(1,)", "")
refused("cannot read '100%s.npy'", inlay.load, "100%s.npy")
refused("path expected", inlay.load, path .. "\0.npy")
refused("path expected, got nil", a.save, a)
refused("cannot write '" .. path .. "/a.npy'", a.save, a, path .. "/a.npy")
refused("No space left", a.save, a, "/dev/full")
