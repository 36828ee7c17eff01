local support = {}

function support.refused(phrase, call, ...)
  local succeeded, message = pcall(call, ...)
  if succeeded or not message:find(phrase, 1, true) then
    error(("expected an error with %q, got %s"):format(phrase, succeeded and "none" or message), 2)
  end
end

function support.random(rows, cols)
  local result = {}
  for i = 1, rows do
    result[i] = {}
    for j = 1, cols do result[i][j] = 2 * math.random() - 1 end
  end
  return result
end

--- Every element of the matrix is within `bound` of `expected(i, j)`. NaN fails.
function support.near(matrix, rows, cols, bound, expected)
  assert(rows == matrix:shape() and cols == select(2, matrix:shape()))
  for i = 1, rows do
    for j = 1, cols do
      if not (math.abs(matrix:get(i, j) - expected(i, j)) <= bound) then
        error(("(%d, %d) is %.17g, not %.17g"):format(i, j, matrix:get(i, j), expected(i, j)), 2)
      end
    end
  end
end

--- The elements of a·b, for two matrices.
function support.product(a, b)
  return function(i, j)
    local sum = 0
    for k = 1, (b:shape()) do sum = sum + a:get(i, k) * b:get(k, j) end
    return sum
  end
end

return support
