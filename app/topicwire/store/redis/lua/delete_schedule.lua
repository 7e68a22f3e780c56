#!lua flags=allow-oom
return keep('schedules', ARGV[1])
