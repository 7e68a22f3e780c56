#!lua flags=no-writes
-- Of the latest documents: how many are in the topic that has most of them, and how many were looked at.
local latest, counts, most = redis.call('ZRANGE', arrivals, -ARGV[1], -1), {}, 0
for _, digest in ipairs(latest) do
  local topic = topic_of(digest)
  if topic then
    topic = survivor_of(topic)
    counts[topic] = (counts[topic] or 0) + 1
    most = math.max(most, counts[topic])
  end
end
return {most, #latest}
