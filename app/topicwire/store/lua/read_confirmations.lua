#!lua flags=no-writes
-- Looks at the events before a position, newest first. Returns where it stopped, and the confirmations among them.
local found = {}
local last, reaches_end = walk('XREVRANGE', events, ARGV[1], tonumber(ARGV[2]), SCRIPT_BYTES, function(id, fields)
  local _, kind, _, data = unpack(fields)
  if kind == 'topic.confirmed' then
    local topic = cjson.decode(data).topic_id
    table.insert(found, {id, topic, survivor_of(topic)})
  end
end)
return {not reaches_end and last, found}
