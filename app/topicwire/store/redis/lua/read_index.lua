#!lua flags=no-writes
-- From each group of an index ("group/position" entries), the next positions after a given one.
if not format then
  return no_stream()
end
local index, descending, after, limit = ARGV[1], ARGV[2] == '1', ARGV[3], ARGV[4]
local positions = {}
for at = 5, #ARGV do
  local group = ARGV[at]
  -- '0' is the character after '/'.
  local start, cursor, finish = '(' .. group .. '/', '(' .. group .. '/' .. after, '(' .. group .. '0'
  local entries = descending
    and redis.call('ZRANGE', index, after == '' and finish or cursor, start, 'BYLEX', 'REV', 'LIMIT', 0, limit)
    or redis.call('ZRANGE', index, cursor, finish, 'BYLEX', 'LIMIT', 0, limit)
  for _, entry in ipairs(entries) do
    table.insert(positions, string.sub(entry, #group + 2))
  end
  -- A shelved topic has its members in its record. Their digests never decide their order.
  local listed, taken = index == members and shelved_topic(group).members or {}, 0
  for number = 1, #listed do
    local position = string.sub(listed[descending and #listed + 1 - number or number], #group + 2)
    local own = string.sub(position, 1, -DIGEST_LENGTH - 1)
    local own_cursor = string.sub(after, 1, #own) -- A cursor may be only a time.
    if taken < tonumber(limit) and (after == '' or (own ~= own_cursor and (own < own_cursor) == descending)) then
      table.insert(positions, position)
      taken = taken + 1
    end
  end
end
return positions
