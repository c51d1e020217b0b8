#!/bin/sh
# A compiler launcher that runs clang in place of the compiler that it is given.
shift
exec clang++-19 "$@"
