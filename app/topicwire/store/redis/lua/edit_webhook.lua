#!lua flags=allow-oom
-- See webhooks.Progress. It may run on a full server, where a delivery that could not be noted would repeat for ever.
local id, changes, was_cursor, cursor, retried, logged, most_logged = unpack(ARGV, 1, 7)
local record = edit_record('webhooks', id, changes)
if not record then
  return false
end
-- A replay may have moved the cursor meanwhile.
if cjson.decode(record).cursor == was_cursor then
  edit_record('webhooks', id, cursor)
end
redis.call('ZREM', retries, retried)
for at = 8, #ARGV do
  redis.call('ZADD', retries, 0, ARGV[at])
end
if logged ~= '' then
  local first, last = '(' .. id .. '/', '(' .. id .. '0'
  redis.call('ZADD', deliveries, 0, logged)
  if redis.call('ZLEXCOUNT', deliveries, first, last) > tonumber(most_logged) then
    redis.call('ZREM', deliveries, redis.call('ZRANGE', deliveries, first, last, 'BYLEX', 'LIMIT', 0, 1)[1])
  end
end
return true
