#!lua flags=no-writes
-- For each topic: how many of its documents lie between two positions.
return read_rows(3, function(id)
  local count, family = 0, family_of(id)
  for _, topic in ipairs(family) do
    count = count + redis.call('ZLEXCOUNT', members, '(' .. topic .. '/' .. ARGV[1], '(' .. topic .. '/' .. ARGV[2])
    for _, entry in ipairs(shelved_topic(topic).members) do
      local time = string.sub(entry, #topic + 2, #topic + 1 + #ARGV[1])
      count = count + (ARGV[1] <= time and time < ARGV[2] and 1 or 0)
    end
  end
  return count, 1024 * #family
end)
