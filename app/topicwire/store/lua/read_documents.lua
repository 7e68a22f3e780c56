#!lua flags=no-writes
if not format then
  return no_stream()
end
local with_text = ARGV[1] == '1'
return read_rows(2, function(digest)
  local fields, place = redis.call('HGET', documents, digest), redis.call('HGET', places, digest)
  return fields and {
    fields,
    with_text and redis.call('HGET', texts, digest),
    answer_of(digest),
    redis.call('ZSCORE', arrivals, digest),
    place and survivor_of(string.match(place, '^(.*)/')),
  }
end)
