#!lua flags=no-writes
-- For each document: the topic that it was put in, merged or not, and then its row as in read_documents.
return read_rows(1, function(digest)
  local fields, place = redis.call('HGET', documents, digest), redis.call('HGET', places, digest)
  local topic = place and string.match(place, '^(.*)/')
  return fields and {
    topic,
    fields,
    redis.call('HGET', texts, digest),
    answer_of(digest),
    redis.call('ZSCORE', arrivals, digest),
    topic and survivor_of(topic),
  }
end)
