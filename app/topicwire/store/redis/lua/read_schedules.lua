#!lua flags=no-writes
if not format then
  return no_stream()
end
return redis.call('HVALS', schedules)
