#!lua flags=allow-oom
-- See webhooks.Progress. It may run on a full server, where a delivery that could not be noted would repeat for ever.
local id, changes, was_cursor, cursor, retried, logged, most_logged = unpack(ARGV, 1, 7)
local unqueued, to_retry, notes = cjson.decode(ARGV[8]), cjson.decode(ARGV[9]), cjson.decode(ARGV[10])
local first, last = '(' .. id .. '/', '(' .. id .. '0'
local record = edit_record('webhooks', id, changes)
if not record then
  return false
end
-- A replay may have moved the cursor meanwhile.
if cjson.decode(record).cursor == was_cursor then
  edit_record('webhooks', id, cursor)
end
if next(unqueued) then
  for _, retry in ipairs(redis.call('ZRANGE', retries, first, last, 'BYLEX')) do
    if unqueued[string.match(retry, '^[^/]+/[^/]+/([^/]+)')] then
      redis.call('ZREM', retries, retry)
    end
  end
end
-- If the retry is gone, a user has queued its event anew meanwhile.
if retried == '' or redis.call('ZREM', retries, retried) == 1 then
  for _, retry in ipairs(to_retry) do
    redis.call('ZADD', retries, 0, retry)
  end
end
if ARGV[11] == '1' then
  redis.call('ZREMRANGEBYLEX', told, first, last)
end
for topic, event in pairs(notes) do
  local group = id .. '/' .. topic
  redis.call('ZREMRANGEBYLEX', told, '(' .. group .. '/', '(' .. group .. '0')
  if event ~= '' then
    redis.call('ZADD', told, 0, group .. '/' .. topic .. '/' .. event)
  end
end
if logged ~= '' then
  redis.call('ZADD', deliveries, 0, logged)
  if redis.call('ZLEXCOUNT', deliveries, first, last) > tonumber(most_logged) then
    redis.call('ZREM', deliveries, redis.call('ZRANGE', deliveries, first, last, 'BYLEX', 'LIMIT', 0, 1)[1])
  end
end
return true
