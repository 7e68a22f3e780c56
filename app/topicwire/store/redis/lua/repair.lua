#!lua flags=allow-oom
-- See repairs.py. Runs commands for the one process that may, and renews its lock. Returns false for any other.
local owner, kind, lock_ms, step = unpack(ARGV, 1, 4)
local repairer, last_step = unpack(redis.call('HMGET', meta, 'repairer', 'repair_step'))
-- A writer's lock is simply taken, and so is one from a time when Redis's clock was ahead.
local is_held = repairer and redis.call('GET', lock) == repairer and redis.call('PTTL', lock) <= tonumber(lock_ms)
if repairer ~= owner and (is_held or kind == '') then
  return false
end
if step ~= '' then
  -- Redis has lost some of this repair's writes, so it must begin anew.
  if kind == '' and step - 1 ~= tonumber(last_step) then
    return false
  end
  redis.call('HSET', meta, 'repair_step', step)
end
redis.call('SET', lock, owner, 'PX', lock_ms)
if kind ~= '' then
  redis.call('HSET', meta, 'repairer', owner)
  redis.call('HSETNX', meta, 'repair', kind)
end
run_commands(5, {})
return true
