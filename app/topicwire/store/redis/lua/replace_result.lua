#!lua flags=allow-oom
-- Replaces a piece of an analysis's result, if it is still the one that was read.
local field, old, new = unpack(ARGV)
return redis.call('HGET', results, field) == old and redis.call('HSET', results, field, new) and true
