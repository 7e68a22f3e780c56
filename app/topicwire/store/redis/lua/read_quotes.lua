#!lua flags=no-writes
-- For each topic: its entries in `labels`, and its captions, each after its field.
return read_rows(1, function(topic)
  local found = {}
  for _, field in ipairs({topic .. '/topic.created', topic .. '/topic.confirmed'}) do
    local caption = redis.call('HGET', captions, field)
    if caption then
      table.insert(found, {field, caption})
    end
  end
  return {redis.call('ZRANGE', labels, '[' .. topic .. '/', '(' .. topic .. '0', 'BYLEX'), found}
end)
