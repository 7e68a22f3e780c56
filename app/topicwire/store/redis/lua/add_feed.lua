#!lua
-- Returns whether the feed is new, and its record. Returns false if there is no room for it.
if not format then
  return no_stream()
end
local id, new, changes, now, most = unpack(ARGV)
local is_new = redis.call('HEXISTS', feeds, id) == 0
if is_new and redis.call('HLEN', feeds) >= tonumber(most) then
  return false
end
redis.call('HSETNX', feeds, id, new)
redis.call('ZADD', feeds_due, now, id)
return {is_new, edit_record('feeds', id, changes)}
