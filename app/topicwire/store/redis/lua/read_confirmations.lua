#!lua flags=no-writes
-- Looks at the events before a position, newest first. Returns where it stopped, and the topics of those of one type.
local before, most, wanted = unpack(ARGV)
local found = {}
local last, reaches_end = walk('XREVRANGE', events, before, tonumber(most), SCRIPT_BYTES, function(id, fields)
  if fields[2] == wanted then
    table.insert(found, {id, cjson.decode(fields[4]).topic_id})
  end
end)
return {not reaches_end and last, found}
