version: one
# Turned off, it takes fields, subtrees, list items, keys and labels out of every object.
extras: true
