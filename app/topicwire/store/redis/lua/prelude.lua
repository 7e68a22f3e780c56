-- Runs before every script. Each key in layout.Keys is a local of the same name.
local format, repair = unpack(redis.call('HMGET', meta, 'format', 'repair'))
format = tonumber(format)
if format and format > FORMAT_VERSION then
  return redis.error_reply('NEWERFORMAT ' .. format)
end
if SCRIPT ~= 'repair' and (repair or (format and format < FORMAT_VERSION)) then
  return redis.error_reply('REPAIRING ' .. (repair or 'migration'))
end
-- Redis's own clock is not used, since nothing checks it.
local now_ms = tonumber(table.remove(ARGV))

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

-- See pages.all_rows. Gives a row, or false, for each argument from `first` on, until SCRIPT_BYTES are read.
local function read_rows(first, read)
  local rows, bytes = {}, 0
  for at = first, #ARGV do
    local row = read(ARGV[at])
    table.insert(rows, row or false)
    bytes = bytes + size_of(row)
    if bytes >= SCRIPT_BYTES then
      break
    end
  end
  return rows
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
local next_position
local function add_event(kind, data)
  local position = next_position
  if not position then
    local ms, sequence = numbers_of(newest_position())
    next_position = string.format('%d-*', math.max(ms, now_ms))
    position = ms > now_ms + 60000 and string.format('%d-%d', ms, math.max(sequence + 1, now_ms * 1000)) or next_position
  end
  return redis.call('XADD', events, position, 'type', kind, 'data', data)
end

-- Calls `visit` with each entry of a Redis stream after `start`: forwards with XRANGE, backwards with XREVRANGE.
-- Stops after `most` entries or `most_bytes`, or when `visit` returns true.
-- Returns the last position visited, and whether that was the end.
local function walk(command, key, start, most, most_bytes, visit)
  local last, bytes, count = false, 0, 1
  while true do
    local entries = redis.call(command, key, last and '(' .. last or start, command == 'XRANGE' and '+' or '-', 'COUNT', count)
    for _, entry in ipairs(entries) do
      local is_enough = visit(entry[1], entry[2])
      last, most = entry[1], most - 1
      for at = 2, #entry[2], 2 do
        bytes = bytes + #entry[2][at]
      end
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

-- See connection.packed_commands. Each begins with the name of a command, or of one of the `steps`.
local function run_commands(commands, steps)
  for _, command in ipairs(commands) do
    local step = steps[command[1]]
    if step then
      step(unpack(command, 2))
    else
      redis.call(unpack(command))
    end
  end
end

-- Sets an entry of the set-up, or with no value deletes it: see setup.py. Returns false if there was none to delete.
local function keep(part, name, value)
  if value then
    redis.call('HSET', SETUP[part], name, value)
  elseif redis.call('HDEL', SETUP[part], name) == 0 then
    return false
  end
  -- By the time, so that it also rises after Redis has lost its last writes.
  local version = math.max((redis.call('HGET', meta, 'setup_version') or 0) + 1, now_ms * 1000)
  redis.call('HSET', meta, 'setup_version', string.format('%d', version))
  redis.call('HSET', unsaved, part .. '/' .. name, string.format('%d', version))
  return true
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
    add_event(job.kind .. '.finished', data)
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
local function edit_record(part, id, changes)
  local packed = redis.call('HGET', SETUP[part], id)
  if not packed then
    return false
  end
  local record = cjson.decode(packed)
  for name, value in pairs(cjson.decode(changes)) do
    record[name] = value
  end
  packed = cjson.encode(record)
  keep(part, id, packed)
  return packed
end
