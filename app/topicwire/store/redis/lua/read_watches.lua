#!lua flags=no-writes
return read_rows(1, function(id)
  return redis.call('HGET', watches, id)
end)
