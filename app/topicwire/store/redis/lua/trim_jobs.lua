#!lua flags=allow-oom
local old = redis.call('ZRANGE', job_ends, '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, 1000)
if #old > 0 then
  redis.call('HDEL', jobs, unpack(old))
  redis.call('ZREM', job_ends, unpack(old))
end
