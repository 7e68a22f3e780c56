#!lua
-- Appends a journal entry and makes the writes that go with it: all or nothing.
-- A script is never rolled back, so nothing after the checks may be able to fail.
local owner, previous, sequence, token, entry = unpack(ARGV, 1, 5)

if head_token() ~= previous then
  unlock(owner)
  -- It is no conflict if this very commit got through before and its reply was lost.
  return journal_holds(sequence, token)
end

local steps = {add_event = add_event, edit_job = edit_job, put_answer = put_answer}

-- include alerts.lua

-- A merged storyline's id may have led elsewhere before.
function steps.lead_storyline(id, survivor)
  local old = redis.call('HGET', storylines, 'into/' .. id)
  if old then
    redis.call('ZREM', storyline_index, 'merged:' .. old .. '/' .. id)
  end
  redis.call('HSET', storylines, 'into/' .. id, survivor)
  redis.call('ZADD', storyline_index, 0, 'merged:' .. survivor .. '/' .. id)
end

-- Replaces an item's entries in an index. A field of a hash remembers them.
function steps.replace_entries(index, hash, field, ...)
  local entries, old = {...}, redis.call('HGET', hash, field)
  if old then
    redis.call('ZREM', index, unpack(cmsgpack.unpack(old)))
  end
  for _, entry in ipairs(entries) do
    redis.call('ZADD', index, 0, entry)
  end
  if #entries > 0 then
    redis.call('HSET', hash, field, cmsgpack.pack(entries))
  else
    redis.call('HDEL', hash, field)
  end
end

local function rank(topic, ...)
  steps.replace_entries(rankings, ranks, topic, ...)
end

-- The topics that this commit has left other than active.
local closed = {}

function steps.rank(topic, ...)
  rank(topic, ...)
  if not string.find((...) or '', '^active') then
    table.insert(closed, topic)
  end
end

function steps.move(digest, topic)
  local old = redis.call('HGET', places, digest)
  if old then
    local new = topic .. string.match(old, '/[^/]*$')
    redis.call('HSET', trails, digest, table.concat(topics_of(digest, old), '/'))
    redis.call('ZREM', members, old)
    redis.call('ZADD', members, 0, new)
    redis.call('HSET', places, digest, new)
  end
end

function steps.redate(digest, time)
  local old = redis.call('HGET', places, digest)
  if old then
    local topic, position = string.match(old, '^(.*/)([^/]*)$')
    local new = topic .. time .. string.sub(position, #time + 1)
    redis.call('ZREM', members, old)
    redis.call('ZADD', members, 0, new)
    redis.call('HSET', places, digest, new)
  end
end

local function drop_captions(topic)
  redis.call('HDEL', captions, topic .. '/topic.created', topic .. '/topic.confirmed')
end

function steps.remove(digest)
  local place = redis.call('HGET', places, digest)
  -- The document may have given its words to any topic that it has been in.
  for _, topic in ipairs(place and topics_of(digest, place) or {}) do
    while topic do
      drop_captions(topic)
      topic = redis.call('HGET', survivors, topic)
    end
  end
  redis.call('ZREM', members, place or '')
  redis.call('ZREM', arrivals, digest)
  forget_alerts(digest)
  for _, hash in ipairs({documents, texts, answers, places, trails, updated, shelved}) do
    redis.call('HDEL', hash, digest)
  end
end

-- An answer is a fingerprint, as long as a digest, and then the assignment. The assignment stays.
function steps.replace_fingerprint(digest, fingerprint)
  redis.call('HSET', answers, digest, fingerprint .. string.sub(redis.call('HGET', answers, digest) or '', #digest + 1))
end

-- An id gets another survivor when an editor undoes its merge.
function steps.alias(topic, survivor, digest_length)
  local former = redis.call('HGET', survivors, topic)
  if former and former ~= survivor then
    redis.call('ZREM', absorbed, former .. '/' .. topic)
    -- Its former survivors may have words of its documents, so an erasure must still find them.
    local passed = {}
    while former do
      table.insert(passed, former)
      former = redis.call('HGET', survivors, former)
    end
    redis.call('HDEL', survivors, topic)
    for _, id in ipairs(family_of(topic)) do
      for _, place in ipairs(redis.call('ZRANGE', members, '[' .. id .. '/', '(' .. id .. '0', 'BYLEX')) do
        local digest = string.sub(place, -tonumber(digest_length))
        local trail = redis.call('HGET', trails, digest) or ''
        redis.call('HSET', trails, digest, trail .. '/' .. table.concat(passed, '/'))
      end
    end
  end
  redis.call('HSET', survivors, topic, survivor)
  redis.call('ZADD', absorbed, 0, survivor .. '/' .. topic)
end

function steps.forget(id)
  for _, topic in ipairs(family_of(id)) do
    rank(topic)
    forget_alerts(topic)
    drop_captions(topic)
    redis.call('HDEL', topics, topic)
    redis.call('HDEL', survivors, topic)
    redis.call('ZREMRANGEBYLEX', labels, '[' .. topic .. '/', '(' .. topic .. '0')
    redis.call('ZREMRANGEBYLEX', absorbed, '[' .. topic .. '/', '(' .. topic .. '0')
  end
end

local function shelve_family(lists, version)
  for _, list in ipairs(lists) do
    local topic = list[1]
    -- A page of topics that ends above the highest one on the shelf need not ask the archive.
    for _, entry in ipairs(list[3]) do
      local group, position = string.match(entry, '^(.*)/(.*)$')
      if position > (redis.call('HGET', meta, 'highest_shelved:' .. group) or '') then
        redis.call('HSET', meta, 'highest_shelved:' .. group, position)
      end
    end
    for _, place in ipairs(list[4]) do
      local digest = string.sub(place, -DIGEST_LENGTH)
      redis.call('HSET', shelved, digest, redis.call('HGET', shelved, digest) .. topic)
      redis.call('HDEL', places, digest)
      redis.call('HDEL', matches, digest)
    end
    for _, entry in ipairs(list[7]) do
      redis.call('ZREM', alerts, entry)
    end
    rank(topic)
    drop_captions(topic)
    redis.call('HDEL', topics, topic)
    redis.call('ZREMRANGEBYLEX', members, '[' .. topic .. '/', '(' .. topic .. '0')
    redis.call('ZREMRANGEBYLEX', labels, '[' .. topic .. '/', '(' .. topic .. '0')
  end
  redis.call('HSET', shelved_topics, lists[1][1], version)
  redis.call('HINCRBY', meta, 'shelved_ranks', #lists)
end

-- Swaps a record for its stub, if the archive's copy is of this very version. See shelf.ShelfState.
function steps.shelve(name, version, fence, generation)
  if redis.call('HGET', meta, 'shelf_fence') ~= fence then
    return
  end
  local record, lists = document_record(name), family_lists(name)
  if record and version_of(record) == version then
    redis.call('HSET', shelved, name, version)
    for _, hash in ipairs({documents, texts, answers}) do
      redis.call('HDEL', hash, name)
    end
  elseif lists and version_of(cjson.encode(lists)) == version and are_shelved(member_digests(lists)) then
    shelve_family(lists, version)
  end
  if tonumber(generation) > tonumber(redis.call('HGET', meta, 'shelf_generation') or 0) then
    redis.call('HSET', meta, 'shelf_generation', generation)
  end
end

-- See trim_journal. `pace` is 'soon' or 'later'.
function steps.purge_by(time, pace)
  local sooner = math.min(tonumber(redis.call('HGET', meta, 'purge_by') or time), tonumber(time))
  if pace == 'soon' then
    redis.call('HSET', meta, 'purge_by', sooner, 'erased_at_sequence', sequence)
  else
    redis.call('HSET', meta, 'purge_by', sooner, 'replaced_at_sequence', sequence, 'next_purge_by', time)
  end
end

redis.call('XADD', journal, sequence .. '-0', 'token', token, 'previous', previous, 'entry', entry)
-- From its first write on, a stream that an older release stored is one that the older release must refuse.
redis.call('HSET', meta, 'token', token, 'format', FORMAT_VERSION)

-- The rest is a series of: a length, a step or a command, its arguments.
local at, touched, merged, ranked = 6, {}, {}, {}
-- The steps that the archive must hear of. The first argument of each is a digest, or for an alias a topic.
local noted_in = {put_answer = touched, replace_fingerprint = touched, move = touched, remove = touched, alias = merged}
noted_in.rank = ranked -- For watches.
while at <= #ARGV do
  local last, step = at + ARGV[at], steps[ARGV[at + 1]]
  if noted_in[ARGV[at + 1]] then
    table.insert(noted_in[ARGV[at + 1]], ARGV[at + 2])
  end
  if step then
    step(unpack(ARGV, at + 2, last))
  else
    redis.call(unpack(ARGV, at + 1, last))
  end
  at = last + 1
end
raise_alerts(touched, ranked)
-- See changes.py. An archive that falls further behind than this reads the whole stream again.
local MOST_CHANGES = 50000
redis.call(
  'XADD', changes, 'MAXLEN', '~', MOST_CHANGES, sequence .. '-0', 'token', token, 'previous', previous,
  'documents', table.concat(touched, ' '), 'merged', table.concat(merged, ' '), 'closed', table.concat(closed, ' ')
)
unlock(owner)
return true
