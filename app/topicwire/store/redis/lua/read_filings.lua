#!lua flags=no-writes
-- For each document: its fields, text and answer, its entry in `members`, and the topics that it is and has been in.
-- Call `unshelve` first. A document that has a stub even then is lost, and has no fields.
return read_rows(1, function(digest)
  local fields, place = redis.call('HGET', documents, digest), redis.call('HGET', places, digest)
  if fields or redis.call('HEXISTS', shelved, digest) == 1 then
    local homes = {}
    for _, topic in ipairs(place and topics_of(digest, place) or {}) do
      if redis.call('HEXISTS', topics, topic) == 1 then
        table.insert(homes, survivor_of(topic))
      end
    end
    return {digest, fields, redis.call('HGET', texts, digest), fields and answer_of(digest), place, homes}
  end
end)
