#!lua flags=allow-oom
-- See outbox.py. Given the database's bookmark, it drops what the database has, and returns what comes next.
if not format then
  return no_stream()
end
local epoch, sequence, token, topic_count = unpack(ARGV, 1, 4)
local own_epoch, trimmed, outbox_end = unpack(redis.call('HMGET', meta, 'epoch', 'outbox_trimmed', 'outbox_end'))
local entries, bytes = {}, 0
local _, reaches_end = walk('XRANGE', outbox, '(' .. sequence .. '-0', 1000, 4 * SCRIPT_BYTES, function(id, fields)
  table.insert(entries, {id, fields})
end)
local following = entries[1] and entries[1][2]
if (epoch ~= '' and epoch ~= own_epoch) or (following and following[4] or head_token()) ~= token then
  return {own_epoch, trimmed or 0, false}
end

if tonumber(sequence) > tonumber(trimmed or 0) then
  redis.call('XTRIM', outbox, 'MINID', sequence .. '-1')
  local start = following and following[6] or outbox_end or 0
  redis.call('HSET', meta, 'outbox_trimmed', sequence, 'outbox_start', start, 'topic_count', topic_count)
end
for at = 5, #ARGV, 2 do
  if redis.call('HGET', unsaved, ARGV[at]) == ARGV[at + 1] then
    redis.call('HDEL', unsaved, ARGV[at])
  end
end

-- These must not get ahead of the commits, or a feed would remember items that the database does not have.
local changed = {}
local versions = reaches_end and redis.call('HRANDFIELD', unsaved, 500, 'WITHVALUES') or {}
for at = 1, #versions, 2 do
  local part, name = string.match(versions[at], '^([^/]*)/(.*)$')
  local value = redis.call('HGET', SETUP[part], name)
  table.insert(changed, {part, name, versions[at + 1], value})
  bytes = bytes + size_of(value)
  if bytes >= SCRIPT_BYTES then
    break
  end
end
return {own_epoch, sequence, entries, changed}
