#!lua flags=no-writes
-- Finds the last event at or before a position. Returns the events after it that have one of the types given.
-- If a watch is given, other watches' alerts are left out.
local MOST_EVENTS = 1000
local from, limit, watch, is_wanted = ARGV[1], tonumber(ARGV[2]), ARGV[3], {}
for at = 4, #ARGV do
  is_wanted[ARGV[at]] = true
end
local epoch, trimmed_to = unpack(redis.call('HMGET', meta, 'epoch', 'events_trimmed_to'))
local nearest = last_event_up_to(from)
local position = nearest and nearest[1] or trimmed_to or '0-0'

local found, bytes = {}, 0
local function collect(id, fields)
  local kind, data = fields[2], fields[4]
  if is_wanted[kind] and (kind ~= 'watch.matched' or watch == '' or cjson.decode(data).watch_id == watch) then
    found[#found + 1], bytes = {id, kind, data}, bytes + #id + #kind + #data
    return #found == limit
  end
end

if limit == 0 then
  return {epoch or '', position}
end
local last, reaches_end = walk('XRANGE', events, '(' .. position, MOST_EVENTS, SCRIPT_BYTES, collect)
return {epoch or '', position, found, last or position, reaches_end, bytes}
