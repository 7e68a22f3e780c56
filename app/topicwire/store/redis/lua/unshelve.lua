#!lua flags=allow-oom
-- Brings back each document with all the topics that it has been in, or each topic, so that a commit can change them.
local families, digests = {}, {}
local reply = read_rows(1, function(name)
  local topic = topic_of(name)
  for _, id in ipairs(topic and topics_of(name, topic .. '/') or {name}) do
    id = survivor_of(id)
    if redis.call('HEXISTS', shelved_topics, id) == 1 then
      families[id] = shelved_family(id) or {}
    end
  end
  if shelved_document(name) then
    table.insert(digests, name)
  end
end)
if #loans.wanted > 0 then
  return
end

local function put_back(id, topic)
  -- An id is used again if its first document expires, and is then posted again.
  if topic.summary and redis.call('HSETNX', topics, id, topic.summary) == 1 and #topic.ranks > 0 then
    redis.call('HSET', ranks, id, cmsgpack.pack(topic.ranks))
    for _, entry in ipairs(topic.ranks) do
      redis.call('ZADD', rankings, 0, entry)
    end
  end
  for _, place in ipairs(topic.members) do
    local digest = string.sub(place, -DIGEST_LENGTH)
    local stub = redis.call('HGET', shelved, digest)
    if stub then
      redis.call('HSET', shelved, digest, string.sub(stub, 1, VERSION_LENGTH))
      redis.call('HSET', places, digest, place)
      redis.call('ZADD', members, 0, place)
    end
  end
  for _, entry in ipairs(topic.labels) do
    redis.call('ZADD', labels, 0, entry)
  end
  for _, entry in ipairs(topic.alerts) do
    redis.call('ZADD', alerts, 0, entry)
  end
  for _, pair in ipairs(topic.matches) do
    redis.call('HSETNX', matches, unpack(pair))
  end
  for kind, caption in pairs(topic.captions) do
    if caption then
      redis.call('HSETNX', captions, id .. '/' .. kind, caption)
    end
  end
end

for id, family in pairs(families) do
  local ids = family_of(id)
  redis.call('HDEL', shelved_topics, id)
  redis.call('HINCRBY', meta, 'shelved_ranks', -#ids)
  for _, topic in ipairs(ids) do
    if family[topic] then
      put_back(topic, family[topic])
    else -- Its record is gone.
      redis.call('ZREM', absorbed, (redis.call('HGET', survivors, topic) or '') .. '/' .. topic)
      redis.call('HDEL', survivors, topic)
    end
  end
end
for _, digest in ipairs(digests) do
  for hash, value in pairs(shelved_document(digest)) do
    redis.call('HSET', hash, digest, value)
  end
  redis.call('HDEL', shelved, digest)
end
return reply
