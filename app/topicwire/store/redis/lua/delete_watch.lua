#!lua flags=allow-oom
-- What topics and documents hold of the watch is passed over from now on, and goes with them or with the last watch.
local id, token = unpack(ARGV)
if redis.call('HDEL', watches, id) == 0 then
  return false
end
redis.call('ZREM', watch_ids, 'all/' .. id)
redis.call('ZREMRANGEBYLEX', alerts, '(raised:' .. id .. '/', '(raised:' .. id .. '0')
if redis.call('EXISTS', watches) == 1 then
  redis.call('HSET', meta, 'watches_token', token)
else
  redis.call('HDEL', meta, 'watches_token')
  -- With a shelf, that would change the records of topics that have been copied there for backups.
  if redis.call('HEXISTS', meta, 'shelf_fence') == 0 then
    redis.call('UNLINK', matches, alerts)
  end
end
return true
