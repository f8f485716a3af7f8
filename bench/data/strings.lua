-- Makes, interns, searches and drops many short strings, whose ends fall inside a word.
local total = 0
for round = 1, 450 do
  local words = {}
  for i = 1, 2000 do
    words[i] = string.format("%s%d", ("abcdefgh"):sub(1, i % 8 + 1), i * round)
  end
  local text = table.concat(words, " ")
  for letters, digits in text:gmatch("(%a+)(%d+)") do
    total = total + #(letters:upper() .. digits:reverse())
  end
  total = total + select(2, text:gsub("b%a", "<%0>"))
end
print(total)
