-- Both modules, from the source root.
for _, name in ipairs {"matrices", "algebra", "files", "cutlass"} do
  dofile("tests/lua/" .. name .. ".lua")
  print(name .. " passed")
end
