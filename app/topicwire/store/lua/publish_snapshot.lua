#!lua flags=allow-oom
-- Makes a finished draft the newest snapshot, and trims the journal behind the one before it.
local draft, sequence, token, chunks, size = extra_key, unpack(ARGV)
local newest = tonumber(redis.call('HGET', snapshot, 'sequence')) or 0

if newest >= tonumber(sequence) or not journal_holds(sequence, token) or redis.call('HLEN', draft) ~= tonumber(chunks) then
  redis.call('UNLINK', draft)
  return false
end
if newest > 0 then
  redis.call('RENAME', snapshot, older_snapshot)
  redis.call('XTRIM', journal, 'MINID', newest)
end
redis.call('HSET', draft, 'sequence', sequence, 'token', token, 'chunks', chunks, 'checksum', ARGV[5])
redis.call('PERSIST', draft)
redis.call('RENAME', draft, snapshot)
local due, erased_at, replaced_at, next_due =
  unpack(redis.call('HMGET', meta, 'purge_by', 'erased_at_sequence', 'replaced_at_sequence', 'next_purge_by'))
if due and tonumber(sequence) >= (tonumber(erased_at) or 0) then
  -- Everything older may hold the words of erased documents.
  redis.call('COPY', snapshot, older_snapshot, 'REPLACE')
  redis.call('XTRIM', journal, 'MINID', sequence)
  redis.call('HDEL', meta, 'erased_at_sequence', 'purge_by')
  -- An update that came while the snapshot was written waits for its own time, or a busy feed would cost one each round.
  if tonumber(sequence) < (tonumber(replaced_at) or 0) then
    redis.call('HSET', meta, 'purge_by', next_due)
  else
    redis.call('HDEL', meta, 'replaced_at_sequence', 'next_purge_by')
  end
end
redis.call('HSET', meta, 'backlog_bytes', 0, 'snapshot_bytes', size, 'format', FORMAT_VERSION)
return true
