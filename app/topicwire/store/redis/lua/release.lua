#!lua flags=allow-oom
redis.set_repl(redis.REPL_NONE) -- Like begin.lua.
unlock(ARGV[1])
