#!lua
-- Returns false if there is no room for it.
if not format then
  return no_stream()
end
local id, record, token, most = unpack(ARGV)
if redis.call('HLEN', watches) >= tonumber(most) then
  return false
end
keep('watches', id, record)
redis.call('ZADD', watch_ids, 0, 'all/' .. id)
redis.call('HSET', meta, 'watches_token', token)
return true
