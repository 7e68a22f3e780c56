#!lua flags=no-writes
-- The webhooks named, or all: each record, how many retries it has, and the one that is due first.
if not format then
  return no_stream()
end
local found = {}
for _, id in ipairs(#ARGV > 0 and ARGV or redis.call('HKEYS', webhooks)) do
  local record, first, last = redis.call('HGET', webhooks, id), '(' .. id .. '/', '(' .. id .. '0'
  if record then
    local retry = redis.call('ZRANGE', retries, first, last, 'BYLEX', 'LIMIT', 0, 1)[1]
    table.insert(found, {record, redis.call('ZLEXCOUNT', retries, first, last), retry or false})
  end
end
return found
