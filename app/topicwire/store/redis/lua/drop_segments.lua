#!lua flags=allow-oom
-- Drops some fields of the snapshot. Returns false to a former writer, since the present one may count on them.
if redis.call('HGET', snapshot, 'writer') ~= ARGV[1] then
  return false
end
redis.call('HSET', snapshot, 'heard_at', now_ms)
redis.call('HDEL', snapshot, unpack(ARGV, 2))
return true
