#!lua
if not format then
  return no_stream()
end
return edit_job(unpack(ARGV))
