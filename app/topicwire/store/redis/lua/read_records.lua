#!lua flags=no-writes
-- For each digest or topic that is here: its name, version and record, its latest arrival, and its entries in `rankings`.
local only_finished = ARGV[1] == '1'
return read_rows(2, function(name)
  local record = document_record(name)
  if record then
    return {name, version_of(record), record, redis.call('ZSCORE', arrivals, name), {}}
  end
  local lists = family_lists(name)
  local digests = lists and member_digests(lists)
  if lists and (not only_finished or are_shelved(digests)) then
    local latest, entries = 0, {}
    for _, digest in ipairs(digests) do
      latest = math.max(latest, tonumber(redis.call('ZSCORE', arrivals, digest)))
    end
    for _, list in ipairs(lists) do
      for _, entry in ipairs(list[3]) do
        table.insert(entries, entry)
      end
    end
    record = cjson.encode(lists)
    return {name, version_of(record), record, string.format('%.6f', latest), entries}
  end
end)
