#!lua flags=allow-oom
if not format then
  return no_stream()
end
redis.call('ZREM', feeds_due, ARGV[1])
redis.call('HDEL', feed_items, ARGV[1])
return redis.call('HDEL', feeds, ARGV[1])
