#!lua
-- Returns false if there is no room for it.
if not format then
  return no_stream()
end
local id, record, most = unpack(ARGV)
return redis.call('HLEN', webhooks) < tonumber(most) and keep('webhooks', id, record)
