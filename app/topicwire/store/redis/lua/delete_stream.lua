#!lua flags=allow-oom
if not format then
  return no_stream()
end
-- The archive empties a shelf only on this note. A stream that is merely missing may be in another Redis.
local deleted = table.remove(KEYS)
local epoch, fence = unpack(redis.call('HMGET', meta, 'epoch', 'shelf_fence'))
if fence then
  redis.call('HSET', deleted, epoch, '')
end
redis.call('UNLINK', unpack(KEYS))
