#!lua flags=no-writes
-- The webhooks named, or all: each record, how many retries it has, the one that is due first, and whether its watch is gone.
if not format then
  return no_stream()
end
local found = {}
for _, id in ipairs(#ARGV > 0 and ARGV or redis.call('HKEYS', webhooks)) do
  local record, first, last = redis.call('HGET', webhooks, id), '(' .. id .. '/', '(' .. id .. '0'
  if record then
    local retry = redis.call('ZRANGE', retries, first, last, 'BYLEX', 'LIMIT', 0, 1)[1]
    local watch = cjson.decode(cjson.decode(record).watch_id or 'null')
    local is_watch_gone = watch ~= cjson.null and redis.call('HEXISTS', watches, watch) == 0
    table.insert(found, {record, redis.call('ZLEXCOUNT', retries, first, last), retry or false, is_watch_gone})
  end
end
return found
