#!lua flags=allow-oom
-- Remembers the last event dropped: a reader who has seen that one has missed nothing.
local last = last_event_up_to(ARGV[1] - 1)
if last then
  redis.call('XTRIM', events, 'MINID', ARGV[1])
  redis.call('HSET', meta, 'events_trimmed_to', last[1])
end
