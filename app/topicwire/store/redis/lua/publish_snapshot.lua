#!lua flags=allow-oom
-- Makes a finished draft the snapshot.
local draft, sequence, token, chunks, size, checksum = extra_key, unpack(ARGV)
local before = redis.call('HGET', snapshot, 'sequence') or 0

if tonumber(before) >= tonumber(sequence) or not journal_holds(sequence, token)
  or redis.call('HLEN', draft) ~= tonumber(chunks) then
  redis.call('UNLINK', draft)
  return false
end
redis.call('HSET', draft, 'sequence', sequence, 'token', token, 'chunks', chunks, 'checksum', checksum, 'before', before)
redis.call('PERSIST', draft)
-- RENAME would free it before anyone else is served.
redis.call('UNLINK', snapshot)
redis.call('RENAME', draft, snapshot)
redis.call('HSET', meta, 'backlog_bytes', 0, 'snapshot_bytes', size)
return true
