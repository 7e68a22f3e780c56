#!lua flags=allow-oom
-- What topics and documents hold of the watch is passed over from now on, and goes with them.
local id, token = unpack(ARGV)
if not keep('watches', id) then
  return false
end
redis.call('ZREM', watch_ids, 'all/' .. id)
if redis.call('EXISTS', watches) == 1 then
  redis.call('HSET', meta, 'watches_token', token)
else
  redis.call('HDEL', meta, 'watches_token')
end
return true
