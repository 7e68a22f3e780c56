#!lua flags=no-writes
-- For each id, the storyline that it stands for today: its id, any totals, and the clock. See storylines.py.
-- With the option 'whole' also its topics, those with all that were merged into them, and all its ids.
local function listed(group, most)
  local entries = redis.call('ZRANGE', storyline_index, '(' .. group .. '/', '(' .. group .. '0', 'BYLEX', 'LIMIT', 0, most)
  for at, entry in ipairs(entries) do
    entries[at] = string.sub(entry, #group + 2)
  end
  return entries
end

local function has_founder(id)
  local is_topic = redis.call('HEXISTS', topics, id) == 1 or redis.call('HEXISTS', shelved_topics, id) == 1
  return is_topic and survivor_of(id) == id and storyline_of(id) == id
end

-- An id that names no storyline may be a topic's. That is how a topic merged by an older release leads on.
local function follow(id)
  for _ = 1, 1000 do
    local into = redis.call('HGET', storylines, 'into/' .. id)
    if not into and (has_founder(id) or listed('topics:' .. id, 1)[1]) then
      return id
    end
    into = into or storyline_of(id)
    if into == id then
      return nil
    end
    id = into
  end
end

return read_rows(2, function(named)
  local id, its_topics, families = follow(named), {}, {}
  local merged = {id}
  if id and ARGV[1] == 'whole' then
    its_topics = listed('topics:' .. id, -1)
    if has_founder(id) then
      table.insert(its_topics, id)
    end
    for _, topic in ipairs(its_topics) do
      for _, other in ipairs(family_of(topic)) do
        table.insert(families, other)
      end
    end
    for _, storyline in ipairs(merged) do
      for _, other in ipairs(listed('merged:' .. storyline, -1)) do
        table.insert(merged, other)
      end
    end
  end
  local totals = id and redis.call('HGET', storylines, 'totals/' .. id)
  return id and {id, totals, redis.call('HGET', meta, 'clock'), its_topics, families, merged}
end)
