#!lua flags=allow-oom
-- See repairs.py. Runs commands for the one process that may, and renews its lock. Returns false for any other.
local owner, kind, lock_ms = unpack(ARGV, 1, 3)
local repairer = redis.call('HGET', meta, 'repairer')
-- A writer's lock is simply taken, and so is one from a time when Redis's clock was ahead.
local is_held = repairer and redis.call('GET', lock) == repairer and redis.call('PTTL', lock) <= tonumber(lock_ms)
if repairer ~= owner and (is_held or kind == '') then
  return false
end
redis.call('SET', lock, owner, 'PX', lock_ms)
if kind ~= '' then
  redis.call('HSET', meta, 'repairer', owner)
  redis.call('HSETNX', meta, 'repair', kind)
end
run_commands(4, {})
return true
