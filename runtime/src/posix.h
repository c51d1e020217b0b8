// Asks for POSIX and 64-bit file offsets where the system has them. It comes before other headers.
#ifndef SHAPE_POSIX_H
#define SHAPE_POSIX_H

#if defined(__unix__) || defined(__APPLE__)
#define SHAPE_POSIX 1
#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#else
#define SHAPE_POSIX 0
#endif

#endif
