#!lua
-- Appends an entry to the journal and one to the outbox, and makes the writes that go with them: all or nothing.
-- A script is never rolled back, so nothing after the checks may be able to fail.
local owner, previous, sequence, token, entry, changeset = unpack(ARGV, 1, 6)
local commands = cmsgpack.unpack(ARGV[7])

if head_token() ~= previous then
  unlock(owner)
  -- It is no conflict if this very commit got through before and its reply was lost.
  return journal_holds(sequence, token)
end

local steps = {add_event = add_event, edit_job = edit_job, keep = keep}

-- See trim_journal. `pace` is 'soon' or 'later'.
function steps.purge_by(time, pace)
  local sooner = math.min(tonumber(redis.call('HGET', meta, 'purge_by') or time), tonumber(time))
  if pace == 'soon' then
    redis.call('HSET', meta, 'purge_by', sooner, 'erased_at_sequence', sequence)
  else
    redis.call('HSET', meta, 'purge_by', sooner, 'replaced_at_sequence', sequence, 'next_purge_by', time)
  end
end

redis.call('XADD', journal, sequence .. '-0', 'token', token, 'previous', previous, 'entry', entry)
local start = redis.call('HINCRBY', meta, 'outbox_end', #changeset) - #changeset
redis.call('XADD', outbox, sequence .. '-0', 'token', token, 'previous', previous, 'start', start, 'entry', changeset)
redis.call('HSET', meta, 'sequence', sequence, 'token', token)
run_commands(commands, steps)
unlock(owner)
return true
