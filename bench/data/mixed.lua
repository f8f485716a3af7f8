-- Calls, allocation, sorting, floating point and hashing, in about equal parts.
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function tree(depth)
  if depth == 0 then return {} end
  return {tree(depth - 1), tree(depth - 1)}
end

local function nodes(root)
  return root[1] and 1 + nodes(root[1]) + nodes(root[2]) or 1
end

local function trees(count, depth)
  local total = 0
  for _ = 1, count do total = total + nodes(tree(depth)) end
  return total
end

local function median(count)
  local values, state = {}, 1
  for i = 1, count do
    state = state * 48271 % 2147483647
    values[i] = state
  end
  table.sort(values, function(a, b) return a > b end)
  return values[count // 2]
end

local function mandelbrot(side)
  local inside = 0
  for pixel = 0, side * side - 1 do
    local cx, cy = pixel % side * 3 / side - 2, pixel // side * 2 / side - 1
    local x, y, steps = 0.0, 0.0, 0
    while steps < 50 and x * x + y * y < 4 do
      x, y, steps = x * x - y * y + cx, 2 * x * y + cy, steps + 1
    end
    if steps == 50 then inside = inside + 1 end
  end
  return inside
end

local function distinct(count)
  local seen, total = {}, 0
  for i = 1, count do
    local key = i * i % 100003 * 7919
    if not seen[key] then seen[key], total = true, total + 1 end
  end
  return total
end

print(fibonacci(32), trees(100, 12), median(150000), mandelbrot(500), distinct(3000000))
