#!lua flags=allow-oom
-- In one list of an analysis's rare words, blanks each whose documents are all gone or have lost it. Returns the list.
local field = ARGV[1] .. '/' .. ARGV[2]
local packed = redis.call('HGET', results, field)
local words, changed = cjson.decode(packed or '[]'), false

-- Whether a document's present version has the word, whole.
local function still_has(digest, word)
  local pattern = string.gsub(string.lower(word), '[%p%z]', '%%%0')
  pattern = (string.find(word, '^%w') and '%f[%w]' or '') .. pattern .. (string.find(word, '%w$') and '%f[%W]' or '')
  local fields = part_of(documents, digest)
  if not fields then
    return #loans.wanted > 0 -- The next run decides.
  end
  return string.find(string.lower(cjson.decode(fields).title .. ' ' .. part_of(texts, digest)), pattern)
end

local function is_used(word)
  for at = 2, #word do
    if redis.call('ZSCORE', arrivals, word[at])
      and (redis.call('HEXISTS', updated, word[at]) == 0 or still_has(word[at], string.match(word[1], '[^\t]*$'))) then
      return true
    end
  end
end

for number, word in ipairs(words) do
  if #word > 1 and not is_used(word) then
    words[number], changed = {''}, true
  end
end
if changed then
  packed = cjson.encode(words)
  redis.call('HSET', results, field, packed)
end
return packed
