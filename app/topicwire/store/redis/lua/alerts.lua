-- Part of commit.lua: decides which `watch.matched` events a commit raises. Being in the commit, each is raised once.
--
-- The service only says which watches a document matches. `matches` keeps that, as a *mark* for each: the watch's id
-- and a hash of its query. A copy also has `=` and its original's digest. A second line has the document's id, since
-- the document may be shelved when its alert is due. The rest is in three kinds of group of the index `alerts`:
--
--   told:TOPIC/WATCH, told:DIGEST/WATCH   The watch has fired for this topic, or for this document or a copy.
--   waiting:TOPIC/MARK DIGEST             A match whose topic has too few sources. It may be out of date.
--   raised:WATCH/TIME TOPIC DIGEST        The watch's latest alerts, for its Atom feed.
--
-- All but the last go to the shelf with their topic, and come back with it: see `watched_in` in records.lua.
local has_watches = redis.call('EXISTS', watches) == 1
local MOST_RAISED = 200

local function entries_of(group)
  local entries = redis.call('ZRANGE', alerts, '(' .. group .. '/', '(' .. group .. '0', 'BYLEX')
  for at, entry in ipairs(entries) do
    entries[at] = string.sub(entry, #group + 2)
  end
  return entries
end

local function drop_group(group)
  redis.call('ZREMRANGEBYLEX', alerts, '(' .. group .. '/', '(' .. group .. '0')
end

local function copy_group(from, to)
  for _, entry in ipairs(entries_of(from)) do
    redis.call('ZADD', alerts, 0, to .. '/' .. entry)
  end
end

local function forget_alerts(topic_or_digest)
  redis.call('HDEL', matches, topic_or_digest)
  drop_group('told:' .. topic_or_digest)
  drop_group('waiting:' .. topic_or_digest)
end

function steps.split_alerts(topic, part)
  copy_group('told:' .. topic, 'told:' .. part)
end

function steps.merge_alerts(topic, survivor)
  copy_group('told:' .. topic, 'told:' .. survivor)
  copy_group('waiting:' .. topic, 'waiting:' .. survivor)
  forget_alerts(topic)
end

local function cached(read)
  return setmetatable({}, {__index = function(known, key)
    known[key] = read(key)
    return known[key]
  end})
end

-- It looks at the topics as the commit leaves them. `digests` and `topic_ids` are those that it has touched.
local function raise_alerts(digests, topic_ids)
  if not has_watches then
    return
  end
  -- False for a watch that is gone, or has another query now.
  local watch_of = cached(function(mark)
    local packed = redis.call('HGET', watches, string.match(mark, '^%x+'))
    local watch = packed and cjson.decode(packed)
    return watch and watch.mark == mark and watch
  end)
  local sources_of = cached(function(topic)
    local summary = redis.call('HGET', topics, topic)
    return summary and cjson.decode(summary)[1].source_count or 0
  end)
  local home_of = cached(function(digest)
    local place = redis.call('HGET', places, digest)
    return place and survivor_of(string.match(place, '^(.*)/'))
  end)
  local match_of = cached(function(digest)
    local marks, original, id = string.match(redis.call('HGET', matches, digest) or '\n', '^([^\n=]*)=?([^\n]*)\n(.*)$')
    return {marks = marks, original = original, id = id}
  end)

  local function is_ready(watch, topic)
    return watch.min_sources == 1 or sources_of[topic] >= watch.min_sources
  end

  local function told(watch, topic, digest)
    return 'told:' .. (watch.every == 'document' and digest or topic) .. '/' .. watch.id
  end

  local function raise(watch, topic, digest)
    local is_news, original = redis.call('ZADD', alerts, 0, told(watch, topic, digest)) == 1, match_of[digest].original
    -- Of a document and its copies, the first that matches is told.
    if is_news and watch.every == 'document' and home_of[original] then
      is_news = redis.call('ZADD', alerts, 0, told(watch, topic, original)) == 1
    end
    if is_news then
      local data = {watch_id = watch.id, topic_id = topic, label = '', document = {id = match_of[digest].id}}
      local id = add_event('watch.matched', cjson.encode(data), digest)
      local group, milliseconds, order = 'raised:' .. watch.id, string.match(id, '(%d+)-(%d+)')
      redis.call('ZADD', alerts, 0, string.format('%s/%s-%06d %s %s', group, milliseconds, order, topic, digest))
      if redis.call('ZLEXCOUNT', alerts, '(' .. group .. '/', '(' .. group .. '0') > MOST_RAISED then
        local oldest = redis.call('ZRANGE', alerts, '(' .. group .. '/', '+', 'BYLEX', 'LIMIT', 0, 1)[1]
        redis.call('ZREM', alerts, oldest)
      end
    end
  end

  local is_seen = {}
  for _, topic in ipairs(topic_ids) do
    for _, entry in ipairs(is_seen[topic] and {} or entries_of('waiting:' .. topic)) do
      local mark, digest = string.match(entry, '(%S+) (%S+)')
      local watch = watch_of[mark]
      if not watch or is_ready(watch, topic) then
        redis.call('ZREM', alerts, 'waiting:' .. topic .. '/' .. entry)
        local still_matches = string.find(match_of[digest].marks, mark, 1, true)
        if watch and still_matches and home_of[digest] == topic then
          raise(watch, topic, digest)
        end
      end
    end
    is_seen[topic] = true
  end
  for _, digest in ipairs(digests) do
    for mark in string.gmatch(match_of[digest].marks, '%S+') do
      local watch, topic = watch_of[mark], home_of[digest]
      if watch and topic and is_ready(watch, topic) then
        raise(watch, topic, digest)
      elseif watch and topic and not redis.call('ZSCORE', alerts, told(watch, topic, digest)) then
        redis.call('ZADD', alerts, 0, 'waiting:' .. topic .. '/' .. mark .. ' ' .. digest)
      end
    end
  end
end
