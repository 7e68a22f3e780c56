#!lua flags=allow-oom
-- Drops a few of the journal's entries from before the previous snapshot. Returns true if there may be more.
-- A purge drops all up to the snapshot with the given token, and is then complete.
local sequence, token, before = unpack(redis.call('HMGET', snapshot, 'sequence', 'token', 'before'))
local due, erased_at, replaced_at, next_due =
  unpack(redis.call('HMGET', meta, 'purge_by', 'erased_at_sequence', 'replaced_at_sequence', 'next_purge_by'))
local is_purge = due and token == ARGV[1]
local first = is_purge and sequence or before or 0
if redis.call('XTRIM', journal, 'MINID', '~', first, 'LIMIT', 100) > 0 then
  return true
end
redis.call('XTRIM', journal, 'MINID', first)

if is_purge and tonumber(sequence) >= (tonumber(erased_at) or 0) then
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
