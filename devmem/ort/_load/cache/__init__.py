"""The model cache: optimised models, saved once and then mapped by every process that loads them.

settings   whether it is on, where it is, and its limit
digests    the contents of a file, found without reading it again
folder     the entries on disk
key        all that an entry depends on
layout     the weights' places in an entry's data file
loading    a session from an entry, and the filling of one
"""
