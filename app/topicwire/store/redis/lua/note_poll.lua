#!lua
-- Records how a poll went. `was_due` and `due` are times, and `items` is left out to keep what is known of them.
local id, changes, was_due, due, items = unpack(ARGV)
-- A feed that was added again meanwhile, perhaps with another password or to a new stream, stays due.
if tonumber(redis.call('ZSCORE', feeds_due, id)) ~= tonumber(was_due) then
  return
end
edit_record('feeds', id, changes)
redis.call('ZADD', feeds_due, due, id)
if items then
  keep('feed_items', id, items)
end
