#!lua flags=no-writes
-- For each digest or topic: its present version, '' if it was erased or merged, and false if it is unknown.
if redis.call('HGET', meta, 'epoch') ~= ARGV[1] then
  return no_stream()
end
return read_rows(2, function(name)
  local stub = redis.call('HGET', shelved, name) or redis.call('HGET', shelved_topics, name)
  if stub then
    return string.sub(stub, 1, VERSION_LENGTH)
  end
  local lists = family_lists(name)
  local record = lists and cjson.encode(lists) or document_record(name)
  if record then
    return version_of(record), #record
  end
  return (redis.call('HEXISTS', answers, name) == 1 or survivor_of(name) ~= name) and ''
end)
