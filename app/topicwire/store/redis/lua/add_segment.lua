#!lua
-- Stores a segment, which no reader sees until a table of contents names it. Returns false to a former writer.
local writer, name, bytes = unpack(ARGV)
if redis.call('HGET', snapshot, 'writer') ~= writer then
  return false
end
redis.call('HSET', snapshot, name, bytes, 'heard_at', now_ms)
return true
