#!lua flags=no-writes
return read_rows(1, answer_of)
