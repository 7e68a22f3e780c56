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

-- What watches keep of a topic and its documents: entries of `alerts`, and pairs from `matches`. See alerts.lua.
local function watched_in(topic, its_members)
  local entries, pairs_found = {}, {}
  local function take(group)
    for _, entry in ipairs(redis.call('ZRANGE', alerts, '(' .. group .. '/', '(' .. group .. '0', 'BYLEX')) do
      table.insert(entries, entry)
    end
  end
  if redis.call('EXISTS', alerts, matches) > 0 then
    take('told:' .. topic)
    take('waiting:' .. topic)
    for _, place in ipairs(its_members) do
      local digest = string.sub(place, -DIGEST_LENGTH)
      local match = redis.call('HGET', matches, digest)
      take('told:' .. digest)
      if match then
        table.insert(pairs_found, {digest, match})
      end
    end
  end
  return entries, pairs_found
end

-- A topic with all that were merged into it, a list for each. Nil unless it is here, and is no merged one itself.
local function family_lists(id)
  if redis.call('HEXISTS', topics, id) == 0 or survivor_of(id) ~= id or redis.call('HEXISTS', shelved_topics, id) == 1 then
    return nil
  end
  local lists = {}
  for _, topic in ipairs(family_of(id)) do
    local entries = redis.call('HGET', ranks, topic)
    local its_members = redis.call('ZRANGE', members, '[' .. topic .. '/', '(' .. topic .. '0', 'BYLEX')
    table.insert(lists, {
      topic,
      redis.call('HGET', topics, topic),
      entries and cmsgpack.unpack(entries) or {},
      its_members,
      redis.call('ZRANGE', labels, '[' .. topic .. '/', '(' .. topic .. '0', 'BYLEX'),
      redis.call('HMGET', captions, topic .. '/topic.created', topic .. '/topic.confirmed'),
      watched_in(topic, its_members),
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
