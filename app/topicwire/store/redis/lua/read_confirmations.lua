#!lua flags=no-writes
-- Looks at the events before a position, newest first. Returns where it stopped, and the confirmations among them.
-- With a least number of sources, those are the beginnings of the topics that have so many.
local found, min_sources = {}, tonumber(ARGV[3])

local function has_enough_sources(topic)
  local summary = min_sources > 1 and summary_of(topic)
  return not summary or cjson.decode(summary)[1].source_count >= min_sources, size_of(summary)
end

local last, reaches_end = walk('XREVRANGE', events, ARGV[1], tonumber(ARGV[2]), SCRIPT_BYTES, function(id, fields)
  local _, kind, _, data = unpack(fields)
  if kind == (min_sources > 0 and 'topic.created' or 'topic.confirmed') then
    local topic = cjson.decode(data).topic_id
    local is_wanted, size = has_enough_sources(survivor_of(topic))
    if is_wanted then
      table.insert(found, {id, topic, survivor_of(topic)})
    end
    return size, loans.bytes >= SCRIPT_BYTES
  end
end)
return {not reaches_end and last, found}
