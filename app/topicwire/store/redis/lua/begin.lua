#!lua flags=allow-oom
-- Takes the lock, and returns what a writer must know: the journal's tail and the answers already given.
local owner, sequence = ARGV[1], ARGV[2]
local LOCK_MS, TURN_MS = 5000, 250

local brings_documents = #ARGV > 2
if brings_documents and nearly_full() then
  return redis.error_reply('OOM the rest is kept for upkeep')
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

local known = {}
for at = 3, #ARGV do
  local answer = answer_of(ARGV[at])
  -- An answer that needs the shelf is given as 0, for the writer to read once it knows that it has the lock.
  table.insert(known, #loans.wanted > 0 and 0 or answer)
  loans.wanted, loans.asked = {}, {}
end
local count = redis.call('HLEN', answers) + redis.call('HLEN', shelved)
local facts = redis.call('HMGET', meta, 'day_done', 'plans', 'epoch', 'watches_token')
return {journal_after(sequence), known, count, facts}
