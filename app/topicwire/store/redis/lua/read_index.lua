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
end
return positions
