#!lua flags=allow-oom
-- With `expected`, only if the record is still that.
local id, changes, expected = unpack(ARGV)
return (expected == '' or redis.call('HGET', schedules, id) == expected) and edit_record('schedules', id, changes) and true
