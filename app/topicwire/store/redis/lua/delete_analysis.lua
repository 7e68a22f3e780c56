#!lua flags=allow-oom
-- Takes the edit that cancels the job, so that whoever waits for its end hears of it.
if not format then
  return no_stream()
end
local id = ARGV[1]
if redis.call('ZREM', analyses, 'all/' .. id) == 0 then
  return false
end
edit_job(unpack(ARGV))
drop_result(id)
redis.call('HDEL', jobs, id)
return true
