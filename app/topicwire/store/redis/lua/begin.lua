#!lua flags=allow-oom
-- Takes the lock, and returns what a writer must know: the journal's tail and the fingerprints of some digests.
local owner, sequence, most_outbox_bytes = unpack(ARGV, 1, 3)
local LOCK_MS, TURN_MS = 5000, 250
-- Safety does not rest on the lock. So it stays out of the append-only file, and a post waits for the disk only once.
redis.set_repl(redis.REPL_NONE)

local brings_documents = #ARGV > 3
if brings_documents and nearly_full() then
  return redis.error_reply('OOM the rest is kept for upkeep')
end
local outbox_start, outbox_end = unpack(redis.call('HMGET', meta, 'outbox_start', 'outbox_end'))
if brings_documents and (outbox_end or 0) - (outbox_start or 0) > tonumber(most_outbox_bytes) then
  return redis.error_reply('OUTBOXFULL ' .. most_outbox_bytes)
end

-- One that was taken while Redis's clock was ahead would hold until then.
for _, key in ipairs({lock, turn}) do
  if redis.call('PTTL', key) > LOCK_MS then
    redis.call('DEL', key)
  end
end
if (redis.call('GET', lock) or redis.call('GET', turn) or owner) ~= owner then
  redis.call('SET', turn, owner, 'NX', 'PX', TURN_MS)
  return false
end
redis.call('SET', lock, owner, 'PX', LOCK_MS)
if redis.call('GET', turn) == owner then
  redis.call('DEL', turn)
end

local known = brings_documents and redis.call('HMGET', fingerprints, unpack(ARGV, 4)) or {}
local facts = redis.call('HMGET', meta, 'day_done', 'plans', 'epoch', 'watches_token')
local info = redis.pcall('INFO', 'replication')
local server = type(info) == 'string' and string.match(info, 'master_replid:(%x+)') or ''
return {journal_after(sequence), known, redis.call('HLEN', fingerprints), facts, server}
