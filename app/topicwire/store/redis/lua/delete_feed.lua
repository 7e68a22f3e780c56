#!lua flags=allow-oom
if not format then
  return no_stream()
end
redis.call('ZREM', feeds_due, ARGV[1])
keep('feed_items', ARGV[1])
return keep('feeds', ARGV[1])
