#!lua flags=no-writes
if not format then
  return no_stream()
end
local with_text = ARGV[1] == '1'
return read_rows(2, function(digest)
  local fields, answer, topic = part_of(documents, digest), answer_of(digest), topic_of(digest)
  return fields and {
    fields,
    with_text and part_of(texts, digest),
    answer,
    redis.call('ZSCORE', arrivals, digest),
    topic and survivor_of(topic),
    topic and storyline_of(topic),
  }
end)
