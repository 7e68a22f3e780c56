#!lua flags=no-writes
if not format then
  return no_stream()
end
local clock = redis.call('HGET', meta, 'clock')
return read_rows(1, function(id)
  local summary = summary_of(id)
  return summary and {summary, clock, storyline_of(id)}
end)
