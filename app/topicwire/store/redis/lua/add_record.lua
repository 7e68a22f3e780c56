#!lua
-- Adds a webhook or a schedule. Returns false if there is no room for it.
if not format then
  return no_stream()
end
local part, id, record, most = unpack(ARGV)
return redis.call('HLEN', SETUP[part]) < tonumber(most) and keep(part, id, record)
