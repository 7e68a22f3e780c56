#!lua flags=no-writes
return read_rows(1, survivor_of)
