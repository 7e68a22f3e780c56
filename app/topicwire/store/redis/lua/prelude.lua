-- Runs before every script. Each key in layout.Keys is a local of the same name.
local format = tonumber(redis.call('HGET', meta, 'format'))
if format and format > FORMAT_VERSION then
  return redis.error_reply('NEWERFORMAT ' .. format)
end

local function no_stream()
  return redis.error_reply('NOSTREAM here')
end

-- Redis serves nobody else while a script runs. So a script stops reading once it has read this much,
-- and its caller asks again for the rest.
local SCRIPT_BYTES = 1024 * 1024

-- The bytes of all the strings in a value, which may be a list of lists.
local function size_of(value)
  if type(value) ~= 'table' then
    return type(value) == 'string' and #value or 0
  end
  local size = 0
  for _, part in ipairs(value) do
    size = size + size_of(part)
  end
  return size
end

-- See pages.read_rows. Gives a row, or false, for each argument from `first` on, until SCRIPT_BYTES are read
-- or borrowed.
-- `read` also returns the bytes that it read, if they are not all in the row.
local function read_rows(first, read)
  local rows, bytes = {}, 0
  for at = first, #ARGV do
    local row, size = read(ARGV[at])
    table.insert(rows, row or false)
    bytes = bytes + (size or size_of(row))
    if bytes >= SCRIPT_BYTES or loans.bytes >= SCRIPT_BYTES then
      break
    end
  end
  return {rows, bytes}
end

-- The last event at or before a position. If there is none, XREVRANGE would go through every event to find that out.
local function last_event_up_to(position)
  return redis.call('XRANGE', events, '-', position, 'COUNT', 1)[1]
    and redis.call('XREVRANGE', events, position, '-', 'COUNT', 1)[1]
end

-- The two numbers of an event's position: its millisecond and its sequence.
local function numbers_of(position)
  local ms, sequence = string.match(position, '(%d+)-(%d+)')
  return tonumber(ms), tonumber(sequence)
end

local function newest_position()
  local newest = redis.call('XREVRANGE', events, '+', '-', 'COUNT', 1)[1]
  return newest and newest[1] or redis.call('HGET', meta, 'events_trimmed_to') or '0-0'
end

-- A position cannot go back. So once a wrong clock has put the millisecond in the future, the sequence holds the time,
-- in microseconds.
local last_added
local function add_event(kind, data, digest)
  local ms, sequence = numbers_of(last_added or newest_position())
  local position = string.format('%d-*', math.max(ms, now_ms))
  if ms > now_ms + 60000 then
    position = string.format('%d-%d', ms, math.max(sequence + 1, now_ms * 1000))
  end
  last_added = redis.call('XADD', events, position, 'type', kind, 'data', data, 'document', digest)
  return last_added
end

-- Calls `visit` with each entry of a Redis stream after `start`: forwards with XRANGE, backwards with XREVRANGE.
-- Stops after `most` entries or `most_bytes`. `visit` returns the bytes that it read itself, and true to stop.
-- Returns the last position visited, and whether that was the end.
local function walk(command, key, start, most, most_bytes, visit)
  local last, bytes, count = false, 0, 1
  while true do
    local entries = redis.call(command, key, last and '(' .. last or start, command == 'XRANGE' and '+' or '-', 'COUNT', count)
    for _, entry in ipairs(entries) do
      local size, is_enough = visit(entry[1], entry[2])
      last, bytes, most = entry[1], bytes + size_of(entry[2]) + (size or 0), most - 1
      if is_enough or most == 0 or bytes >= most_bytes then
        return last, false
      end
    end
    if #entries < count then
      return last, true
    end
    -- An entry's size is unknown until it is read, so only a few are read at a time.
    count = math.min(2 * count, 16)
  end
end

-- The last fifth of the memory is kept for upkeep and deletion.
local function nearly_full()
  local info = redis.pcall('INFO', 'memory')
  if type(info) ~= 'string' then
    return false
  end
  local function figure(name)
    return tonumber(string.match(info, '\n' .. name .. ':(%d+)')) or 0
  end
  local limit = figure('maxmemory')
  return limit > 0 and figure('used_memory') - figure('mem_not_counted_for_evict') > 0.8 * limit
end

local function head_token()
  return redis.call('HGET', meta, 'token') or ''
end

local function journal_after(sequence)
  local entries = {}
  -- More than other reads take, because a writer who gets only part of the tail loses its turn.
  walk('XRANGE', journal, '(' .. sequence .. '-0', 128, 8 * SCRIPT_BYTES, function(id, fields)
    table.insert(entries, {id, fields})
  end)
  return {head_token(), entries}
end

local function journal_holds(sequence, token)
  local entry = redis.call('XRANGE', journal, sequence .. '-0', sequence .. '-0')[1]
  return entry ~= nil and entry[2][2] == token
end

local function unlock(owner)
  if redis.call('GET', lock) == owner then
    redis.call('DEL', lock)
  end
end

local function survivor_of(topic)
  local survivor = redis.call('HGET', survivors, topic)
  return survivor and survivor_of(survivor) or topic
end

local function storyline_of(topic)
  local survivor = survivor_of(topic)
  return redis.call('HGET', storylines, 'of/' .. survivor) or survivor
end

-- The topic that an id stands for today, and all that were merged into it.
local function family_of(id)
  local family = {survivor_of(id)}
  for _, topic in ipairs(family) do
    for _, entry in ipairs(redis.call('ZRANGE', absorbed, '[' .. topic .. '/', '(' .. topic .. '0', 'BYLEX')) do
      table.insert(family, string.sub(entry, #topic + 2))
    end
  end
  return family
end

-- The record that a stub stands for, if there is a stub and the record has been lent. If it has not, the script's
-- reply is thrown away, and `Store.run` runs it again with all that it asked for. An empty record has been deleted.
local function borrow(stubs, name)
  local stub = redis.call('HGET', stubs, name)
  if not stub then
    return nil
  end
  local key = name .. ':' .. string.sub(stub, 1, VERSION_LENGTH)
  if not loans.asked[key] then
    loans.asked[key], loans.bytes = true, loans.bytes + 1024 * tonumber(string.sub(key, -3), 16)
    if not loans.records[key] then
      table.insert(loans.wanted, key)
    end
  end
  return loans.records[key] ~= '' and loans.records[key] or nil
end

local unpacked, unpacked_families = {}, {}

-- What a shelved document had in each hash. See records.lua.
local function shelved_document(digest)
  local record = not unpacked[digest] and borrow(shelved, digest)
  if record then
    local _, last, answer, fields = string.find(record, '^[^\n]*\n([^\n]*)\n([^\n]*)\n')
    unpacked[digest] = {[answers] = answer, [documents] = fields, [texts] = string.sub(record, last + 1)}
  end
  return unpacked[digest]
end

-- What each topic of a shelved family had, by its id.
local function shelved_family(survivor)
  local record = not unpacked_families[survivor] and borrow(shelved_topics, survivor)
  if record then
    unpacked_families[survivor] = {}
    for _, list in ipairs(cjson.decode(record)) do
      local its_captions = {['topic.created'] = list[6][1], ['topic.confirmed'] = list[6][2]}
      unpacked_families[survivor][list[1]] = {
        summary = list[2], ranks = list[3], members = list[4], labels = list[5], captions = its_captions,
        alerts = list[7], matches = list[8],
      }
    end
  end
  return unpacked_families[survivor]
end

local NO_TOPIC = {summary = false, members = {}, labels = {}, captions = {}}

local function shelved_topic(id)
  return (shelved_family(survivor_of(id)) or {})[id] or NO_TOPIC
end

-- A script that only reads must reach documents and topics through the next three, since either may be shelved.

-- A document's value in `documents`, `texts` or `answers`.
local function part_of(hash, digest)
  return redis.call('HGET', hash, digest) or (shelved_document(digest) or {})[hash] or false
end

local function summary_of(id)
  return redis.call('HGET', topics, id) or shelved_topic(id).summary
end

-- The topic that a document was put in, merged or not. Once that is shelved, it is at the end of the document's stub.
local function topic_of(digest)
  local place = redis.call('HGET', places, digest)
  local topic = place and string.match(place, '^(.*)/') or string.sub(redis.call('HGET', shelved, digest) or '', VERSION_LENGTH + 1)
  return topic ~= '' and topic
end

-- The topic that a document is listed under, then those that it was moved out of.
local function topics_of(digest, place)
  local found = {string.match(place, '^(.*)/')}
  for topic in string.gmatch(redis.call('HGET', trails, digest) or '', '[^/]+') do
    table.insert(found, topic)
  end
  return found
end

-- An answer's label quotes other documents, so it must be erasable without visiting every answer.
-- Each of a topic's labels is kept once, in `labels`, and the answer holds its hash in a list.
local function put_answer(digest, answer)
  local _, before = string.find(answer, ',"label":"', 1, true)
  local topic = string.match(answer, ',"topic_id":"([^"]*)"')
  if before and topic then
    local after = string.find(answer, ',"duplicate_of":', before, true)
    local label = string.sub(answer, before, after - 1)
    local hash = string.sub(redis.sha1hex(label), 1, 12)
    redis.call('ZADD', labels, 0, topic .. '/' .. hash .. label)
    answer = string.sub(answer, 1, before - 1) .. '["' .. hash .. '"]' .. string.sub(answer, after)
  end
  redis.call('HSET', answers, digest, answer)
end

-- With its label, or the present label of the document's topic if that one has been erased.
local function answer_of(digest)
  local answer = part_of(answers, digest)
  local home = redis.call('HEXISTS', shelved, digest) == 1 and topic_of(digest)
  if home then -- Its labels are usually there. To ask for both at once saves a run.
    borrow(shelved_topics, survivor_of(home))
  end
  local first, last, hash = string.find(answer or '', ',"label":%["(%x+)"%]')
  if not first then
    return answer
  end
  local topic = string.match(answer, ',"topic_id":"([^"]*)"')
  local start = topic .. '/' .. hash
  local entry = redis.call('ZRANGE', labels, '[' .. start, '(' .. start .. '#', 'BYLEX', 'LIMIT', 0, 1)[1]
  for _, other in ipairs(entry and {} or shelved_topic(topic).labels) do
    if string.sub(other, 1, #start) == start then
      entry = other
      break
    end
  end
  local label = entry and string.sub(entry, #start + 1)
  if not label then
    local summary = summary_of(survivor_of(topic_of(digest) or topic))
    label = cjson.encode(summary and cjson.decode(summary)[1].label or '')
  end
  return string.sub(answer, 1, first - 1) .. ',"label":' .. label .. string.sub(answer, last + 1)
end

local function drop_result(id)
  redis.call('HDEL', results, id .. '/rare', id .. '/contents')
  local chunk = 0
  while redis.call('HDEL', results, id .. '/' .. chunk) == 1 do
    chunk = chunk + 1
  end
  local list = 0
  while redis.call('HDEL', results, id .. '/terms/' .. list) == 1 do
    list = list + 1
  end
end

-- See jobs.JobEdit. Returns the record, or false if there is none.
local function edit_job(id, new, changes, attempt)
  if new ~= '' and redis.call('HSETNX', jobs, id, new) == 1 then
    redis.call('ZADD', job_ends, '+inf', id)
  end
  local packed = redis.call('HGET', jobs, id)
  local job = packed and cjson.decode(packed)
  if not job or job.finished_at or changes == '{}' or (attempt ~= '-1' and job.attempts ~= tonumber(attempt)) then
    return packed
  end
  changes = cjson.decode(changes)
  for name, value in pairs(changes) do
    job[name] = value
  end
  if changes.started_at then
    job.attempts = job.attempts + 1
  end
  if changes.finished_at then
    local data = cjson.encode({job_id = id, status = job.status})
    add_event(job.kind .. '.finished', data, '')
    if job.kind ~= 'analysis' then
      redis.call('ZADD', job_ends, math.floor(now_ms / 1000), id)
    else -- It is kept until it is deleted.
      redis.call('ZREM', job_ends, id)
      if job.status ~= 'succeeded' then
        drop_result(id)
      end
    end
    if job.kind == 'recluster' and job.status == 'succeeded' then
      redis.call('HSET', meta, 'reclustered_at', math.floor(now_ms / 1000))
    end
  end
  packed = cjson.encode(job)
  redis.call('HSET', jobs, id, packed)
  return packed
end

-- See records.py. Returns the record, or false if there is none.
local function edit_record(hash, id, changes)
  local packed = redis.call('HGET', hash, id)
  if not packed then
    return false
  end
  local record = cjson.decode(packed)
  for name, value in pairs(cjson.decode(changes)) do
    record[name] = value
  end
  packed = cjson.encode(record)
  redis.call('HSET', hash, id, packed)
  return packed
end
