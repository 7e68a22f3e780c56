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
if tonumber(sequence) >= (tonumber(redis.call('HGET', meta, 'erased_at_sequence')) or math.huge) then
  -- Everything older may hold the words of erased documents.
  redis.call('COPY', snapshot, older_snapshot, 'REPLACE')
  redis.call('XTRIM', journal, 'MINID', sequence)
  redis.call('HDEL', meta, 'erased_at_sequence', 'purge_by')
end
redis.call('HSET', meta, 'backlog_bytes', 0, 'snapshot_bytes', size, 'format', FORMAT_VERSION)
return true
