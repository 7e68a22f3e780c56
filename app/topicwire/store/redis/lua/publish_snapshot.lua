#!lua flags=allow-oom
-- Makes a finished draft the newest snapshot or, as a 'twin' of the newest, the older one.
local draft, role, sequence, token, chunks, size, checksum = extra_key, unpack(ARGV)
local newest, newest_token = unpack(redis.call('HMGET', snapshot, 'sequence', 'token'))
local is_twin = role == 'twin'
local is_wanted = is_twin and newest_token == token or not is_twin and (tonumber(newest) or 0) < tonumber(sequence)

if not is_wanted or not journal_holds(sequence, token) or redis.call('HLEN', draft) ~= tonumber(chunks) then
  redis.call('UNLINK', draft)
  return false
end
redis.call('HSET', draft, 'sequence', sequence, 'token', token, 'chunks', chunks, 'checksum', checksum)
redis.call('PERSIST', draft)
if newest then
  -- RENAME would free it before anyone else is served.
  redis.call('UNLINK', older_snapshot)
  redis.call('RENAME', is_twin and draft or snapshot, older_snapshot)
end
if not is_twin then
  redis.call('RENAME', draft, snapshot)
  redis.call('HSET', meta, 'backlog_bytes', 0, 'snapshot_bytes', size)
end
return true
