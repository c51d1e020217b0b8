// What each system supplies to the code that they share.
#ifndef SHAPE_FILE_PARTS_H
#define SHAPE_FILE_PARTS_H

#include "system.h"

#include "file.h"

#if __STDC_HOSTED__
SHAPE_BEGIN_PRIVATE

// Decides how to write to `out->name`, which is NULL for standard output. It either opens
// `out->stream` to write in place, or sets `out->target`, on the heap, to the file to replace.
bool shape_system_find_target(shape_output *out);

// Creates a file that will replace `target`. It fails with EEXIST if `path` is taken.
FILE *shape_system_create(const char *path, const char *target);

// Waits until what has been flushed to the stream is on the disk.
bool shape_system_sync(FILE *stream);

bool shape_system_rename(const char *from, const char *to);
void shape_system_unmap(const shape_file *file);

// The first `length` bytes of `head` and then `tail`, on the heap.
char *shape_path_join(const char *head, size_t length, const char *tail);

SHAPE_INLINE void *shape_address_round_up(void *address, uint32_t align) {
  return (char *)address + ((0 - (uintptr_t)address) & (align - 1));
}

SHAPE_END_PRIVATE
#endif

#endif
