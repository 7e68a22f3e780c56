#!lua flags=no-writes
-- For each feed: its record, and the time that it is due.
if not format then
  return no_stream()
end
return read_rows(1, function(id)
  local record = redis.call('HGET', feeds, id)
  return record and {record, redis.call('ZSCORE', feeds_due, id)}
end)
