#!lua flags=no-writes
-- Looks at some of the documents that are here. Returns where to go on, and those that are dated or arrived before a time.
local cursor, dated_before, arrived_before = ARGV[1], ARGV[2], tonumber(ARGV[3])
local reply, old = redis.call('HSCAN', answers, cursor, 'COUNT', 500), {}
for at = 1, #reply[2], 2 do
  local digest = reply[2][at]
  local arrival, place = redis.call('ZSCORE', arrivals, digest), redis.call('HGET', places, digest)
  local date = place and string.sub(string.match(place, '[^/]*$'), 1, #dated_before)
  if arrival and (tonumber(arrival) < arrived_before or (date and date < dated_before)) then
    table.insert(old, digest)
  end
end
return {reply[1], old}
