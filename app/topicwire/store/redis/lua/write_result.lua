#!lua
-- Stores a piece of an analysis's result, if this attempt is still the one that counts. The first clears the way.
local id, attempt, piece, data = unpack(ARGV)
local job = cjson.decode(redis.call('HGET', jobs, id) or '{}')
if job.finished_at or job.attempts ~= tonumber(attempt) then
  return false
end
if nearly_full() then
  return redis.error_reply('OOM the rest is kept for upkeep')
end
if piece == '0' then
  drop_result(id)
end
redis.call('HSET', results, id .. '/' .. piece, data)
return true
