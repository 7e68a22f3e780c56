#!lua flags=allow-oom
-- See repairs.py. Runs commands for the one process that may, and renews its lock. Returns false for any other.
-- With a `kind` it begins a repair, and `expected` is the bookmark. With commands, `expected` is the number of the step.
local owner, kind, lock_ms, expected = unpack(ARGV, 1, 4)
local commands = cmsgpack.unpack(ARGV[5])
local repairer, step, bookmark = unpack(redis.call('HMGET', meta, 'repairer', 'repair_step', 'outbox_trimmed'))
-- A writer's lock is simply taken, and so is one from a time when Redis's clock was ahead.
local is_held = repairer and redis.call('GET', lock) == repairer and redis.call('PTTL', lock) <= tonumber(lock_ms)
if kind ~= '' then
  if is_held or expected ~= (bookmark or '') then
    return false
  end
  redis.call('HSET', meta, 'repairer', owner, 'repair_step', 0)
  redis.call('HSETNX', meta, 'repair', kind)
elseif repairer ~= owner or (expected ~= '' and tonumber(expected) ~= step + 1) then
  return false
elseif expected ~= '' then
  redis.call('HSET', meta, 'repair_step', expected)
end
redis.call('SET', lock, owner, 'PX', lock_ms)
run_commands(commands, {})
return true
