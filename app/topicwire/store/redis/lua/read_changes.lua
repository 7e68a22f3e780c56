#!lua flags=no-writes
-- See changes.py. Gives the head, whether both positions are in the stream's history, and the entries after the first.
if not format then
  return no_stream()
end
local sequence, token, seen_sequence, seen_token, most_bytes = unpack(ARGV)

local function is_in_history(at, its_token)
  local following = redis.call('XRANGE', changes, '(' .. at .. '-0', '+', 'COUNT', 1)[1]
  return (following and following[2][4] or head_token()) == its_token
end

local last, entries = redis.call('XREVRANGE', changes, '+', '-', 'COUNT', 1)[1], {}
local continues = is_in_history(sequence, token) and is_in_history(seen_sequence, seen_token)
if continues then
  walk('XRANGE', changes, '(' .. sequence .. '-0', 1000, tonumber(most_bytes), function(id, fields)
    table.insert(entries, {id, fields[2], fields[6], fields[8], fields[10] or ''})
  end)
end
return {last and last[1] or '0-0', head_token(), continues, entries}
