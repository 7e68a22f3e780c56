#!lua flags=allow-oom
-- Makes a process the snapshot's one writer, unless another has been heard from lately.
local writer, sequence, token, patience_ms = unpack(ARGV)
local heard_at, stored_token = unpack(redis.call('HMGET', snapshot, 'heard_at', 'token'))
if (heard_at and math.abs(now_ms - heard_at) < tonumber(patience_ms))
  or not (token == stored_token or journal_holds(sequence, token)) then
  return false
end
local backlog = redis.call('HGET', meta, 'backlog_bytes') or 0
redis.call('HSET', snapshot, 'writer', writer, 'heard_at', now_ms, 'backlog', backlog)
return true
