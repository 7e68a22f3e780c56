#!lua flags=allow-oom
-- See shelf.ShelfState. The first fence also marks the stream as one that has a shelf.
if redis.call('HGET', meta, 'epoch') ~= ARGV[1] then
  return no_stream()
end
redis.call('HSET', meta, 'format', FORMAT_VERSION)
return redis.call('HINCRBY', meta, 'shelf_fence', 1)
