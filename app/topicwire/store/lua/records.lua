-- Runs after the prelude. Makes the records that go to the shelf, which `part_of` and `shelved_topic` read.

-- A checksum, and the size in kilobytes.
local function version_of(record)
  return string.sub(redis.sha1hex(record), 1, 11) .. string.format('%03x', math.min(math.ceil(#record / 1024), 4095))
end

-- Nil unless the document is here. Only the text can hold a line's end.
local function document_record(digest)
  local fields = redis.call('HGET', documents, digest)
  if fields then
    local arrival = string.format('%.6f', redis.call('ZSCORE', arrivals, digest))
    return table.concat({arrival, redis.call('HGET', answers, digest), fields, redis.call('HGET', texts, digest)}, '\n')
  end
end

-- A topic with all that were merged into it, a list for each. Nil unless it is here, and is no merged one itself.
local function family_lists(id)
  if redis.call('HEXISTS', topics, id) == 0 or survivor_of(id) ~= id or redis.call('HEXISTS', shelved_topics, id) == 1 then
    return nil
  end
  local lists = {}
  for _, topic in ipairs(family_of(id)) do
    local entries = redis.call('HGET', ranks, topic)
    table.insert(lists, {
      topic,
      redis.call('HGET', topics, topic),
      entries and cmsgpack.unpack(entries) or {},
      redis.call('ZRANGE', members, '[' .. topic .. '/', '(' .. topic .. '0', 'BYLEX'),
      redis.call('ZRANGE', labels, '[' .. topic .. '/', '(' .. topic .. '0', 'BYLEX'),
      redis.call('HMGET', captions, topic .. '/topic.created', topic .. '/topic.confirmed'),
    })
  end
  return lists
end

local function member_digests(lists)
  local digests = {}
  for _, list in ipairs(lists) do
    for _, place in ipairs(list[4]) do
      table.insert(digests, string.sub(place, -DIGEST_LENGTH))
    end
  end
  return digests
end

local function are_shelved(digests)
  for _, digest in ipairs(digests) do
    if redis.call('HEXISTS', shelved, digest) == 0 then
      return false
    end
  end
  return true
end
