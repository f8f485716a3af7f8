-- Each further line is one seed.
local t = {} for i = 1, 8 do t[i] = i * i end print(#t, table.concat(t, ","))
local function f(n) if n < 2 then return n end return f(n - 1) + f(n - 2) end print(f(6))
print(("a b c"):gsub("%a", string.upper), string.format("%5.2f %q", math.pi, "x"))
local o = setmetatable({}, {__index = function(_, k) return k .. "!" end}) print(o.key)
local t = {3, 1.5, 2} table.sort(t) print(pcall(error, "no"), 7 // 2, 1 << 4, table.unpack(t))
