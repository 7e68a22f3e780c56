#!lua
-- Format 1 kept each label inside its answer. Moves some of them to `labels`, and returns whether more are left.
local cursor = redis.call('HGET', meta, 'labels_cursor') or '0'
if not format or cursor == 'done' then
  return false
end
local reply = redis.call('HSCAN', answers, cursor, 'COUNT', 200)
for at = 1, #reply[2], 2 do
  put_answer(reply[2][at], reply[2][at + 1])
end
redis.call('HSET', meta, 'labels_cursor', reply[1] == '0' and 'done' or reply[1], 'format', FORMAT_VERSION)
return reply[1] ~= '0'
