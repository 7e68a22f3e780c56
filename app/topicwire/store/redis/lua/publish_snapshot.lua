#!lua flags=allow-oom
-- Makes a table of contents, whose segments are all stored, the snapshot.
local writer, sequence, token, contents, size = unpack(ARGV)
local claimant, before, covered = unpack(redis.call('HMGET', snapshot, 'writer', 'sequence', 'backlog'))
before = before or 0

if claimant ~= writer or tonumber(before) >= tonumber(sequence) or not journal_holds(sequence, token) then
  return false
end
redis.call('HSET', snapshot, 'sequence', sequence, 'token', token, 'contents', contents, 'before', before)
-- What was committed while the snapshot was written is not in it.
local backlog = math.max((redis.call('HGET', meta, 'backlog_bytes') or 0) - covered, 0)
redis.call('HSET', meta, 'backlog_bytes', backlog, 'snapshot_bytes', size)
return true
