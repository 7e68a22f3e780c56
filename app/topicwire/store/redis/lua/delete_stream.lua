#!lua flags=allow-oom
-- Deletes the stream of one epoch, and not a later one of the same name.
if redis.call('HGET', meta, 'epoch') ~= ARGV[1] then
  return no_stream()
end
redis.call('UNLINK', unpack(KEYS))
