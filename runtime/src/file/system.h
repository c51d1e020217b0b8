// Says which system's files a source may use, and asks for POSIX and 64-bit file offsets where the
// system has them. It comes before every other header.
#ifndef SHAPE_FILE_SYSTEM_H
#define SHAPE_FILE_SYSTEM_H

#if __STDC_HOSTED__ && (defined(__unix__) || defined(__APPLE__))
#define SHAPE_POSIX 1
#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#else
#define SHAPE_POSIX 0
#endif

#if __STDC_HOSTED__ && defined(_WIN32) && !SHAPE_POSIX
#define SHAPE_WINDOWS 1
#else
#define SHAPE_WINDOWS 0
#endif

// A C library with nothing known below it, as on a microcontroller with semihosting.
#define SHAPE_STANDARD_C (__STDC_HOSTED__ && !SHAPE_POSIX && !SHAPE_WINDOWS)

#endif
