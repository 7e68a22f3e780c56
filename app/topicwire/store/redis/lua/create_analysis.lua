#!lua
-- Makes an analysis's job and lists it, unless too many jobs are unfinished.
if not format then
  return no_stream()
end
local most_unfinished, id = tonumber(ARGV[1]), ARGV[2]
if redis.call('ZCOUNT', job_ends, '+inf', '+inf') >= most_unfinished then
  return false
end
redis.call('ZADD', analyses, 0, 'all/' .. id)
return edit_job(unpack(ARGV, 2))
