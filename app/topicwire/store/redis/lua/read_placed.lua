#!lua flags=no-writes
-- For each document: the topic that it was put in, merged or not, and then its row as in read_documents.
return read_rows(1, function(digest)
  local fields, answer, topic = part_of(documents, digest), answer_of(digest), topic_of(digest)
  return fields and {
    topic,
    fields,
    part_of(texts, digest),
    answer,
    redis.call('ZSCORE', arrivals, digest),
    topic and survivor_of(topic),
    topic and storyline_of(topic),
  }
end)
