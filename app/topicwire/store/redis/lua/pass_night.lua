#!lua flags=allow-oom
-- Counts a night as done, unless the stream has moved on to another day.
if redis.call('HGET', meta, 'day') == ARGV[1] then
  redis.call('HSET', meta, 'day_done', ARGV[1])
end
