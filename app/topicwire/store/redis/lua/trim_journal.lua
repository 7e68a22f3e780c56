#!lua flags=allow-oom
-- Drops a few of the journal's entries from before the older snapshot. Returns true if there may be more.
-- Once they are gone, and that snapshot is the one with the given token, a purge is complete.
local sequence, token = unpack(redis.call('HMGET', older_snapshot, 'sequence', 'token'))
if not sequence then
  return false
end
if redis.call('XTRIM', journal, 'MINID', '~', sequence, 'LIMIT', 100) > 0 then
  return true
end
redis.call('XTRIM', journal, 'MINID', sequence)

local due, erased_at, replaced_at, next_due =
  unpack(redis.call('HMGET', meta, 'purge_by', 'erased_at_sequence', 'replaced_at_sequence', 'next_purge_by'))
if due and token == ARGV[1] and tonumber(sequence) >= (tonumber(erased_at) or 0) then
  -- The snapshot's own entry may name an erased document. A copy that lacks it finds no link, and loads the snapshot.
  redis.call('XDEL', journal, sequence .. '-0')
  if redis.call('XLEN', journal) == 0 then
    redis.call('DEL', journal)
    redis.call('XADD', journal, sequence .. '-0', 'token', token, 'previous', 'purged', 'entry', '')
  end
  redis.call('HDEL', meta, 'erased_at_sequence', 'purge_by')
  -- An update that came while the snapshot was written waits for its own time, or a busy feed would cost one each round.
  if tonumber(sequence) < (tonumber(replaced_at) or 0) then
    redis.call('HSET', meta, 'purge_by', next_due)
  else
    redis.call('HDEL', meta, 'replaced_at_sequence', 'next_purge_by')
  end
end
return false
