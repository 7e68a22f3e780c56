#!lua
-- Returns the record, or false if there is none.
local id, changes, token = unpack(ARGV)
local record = edit_record('watches', id, changes)
if record then
  redis.call('HSET', meta, 'watches_token', token)
end
return record
