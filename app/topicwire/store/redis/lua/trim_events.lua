#!lua flags=allow-oom
-- Remembers the last event dropped: a reader who has seen that one has missed nothing.
local last = last_event_up_to(ARGV[1] - 1)
-- See add_event for positions whose sequence is a time.
local timed = last_event_up_to(string.format('%d-%d', numbers_of(newest_position()), ARGV[1] * 1000 - 1))
if timed and select(2, numbers_of(timed[1])) > 1e15 and select(2, numbers_of(timed[1])) < ARGV[1] * 1000 then
  last = timed
end
if last then
  local ms, sequence = numbers_of(last[1])
  redis.call('XTRIM', events, 'MINID', string.format('%d-%d', ms, sequence + 1))
  redis.call('HSET', meta, 'events_trimmed_to', last[1])
end
