#!lua flags=no-writes
-- For each topic: the position of its earliest document.
return read_rows(1, function(id)
  local first, family = false, family_of(id)
  for _, topic in ipairs(family) do
    local entry = redis.call('ZRANGE', members, '(' .. topic .. '/', '(' .. topic .. '0', 'BYLEX', 'LIMIT', 0, 1)[1]
      or shelved_topic(topic).members[1]
    local position = entry and string.sub(entry, #topic + 2)
    if position and (not first or position < first) then
      first = position
    end
  end
  return first, 1024 * #family
end)
