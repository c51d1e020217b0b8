#include "support/pool.h"

#include "support/printer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Under AddressSanitizer each allocation is a chunk of its own, so that overruns are seen.
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define CHUNK_BYTES 0
#endif
#endif
#if !defined(CHUNK_BYTES) && defined(__SANITIZE_ADDRESS__)
#define CHUNK_BYTES 0
#endif
#ifndef CHUNK_BYTES
#define CHUNK_BYTES ((size_t)64 << 10)
#endif

struct pool_chunk {
  struct pool_chunk *previous;
  max_align_t bytes[];
};

static char *add_chunk(pool *memory, size_t bytes) {
  struct pool_chunk *chunk = calloc(1, sizeof *chunk + bytes);
  if (!chunk) out_of_memory();
  chunk->previous = memory->chunks;
  memory->chunks = chunk;
  return (char *)chunk->bytes;
}

void *pool_allocate(pool *memory, size_t count, size_t size) {
  if (size && count > SIZE_MAX / 2 / size) out_of_memory();
  size_t bytes = count * size;
  if (bytes + 1 > CHUNK_BYTES / 4) return add_chunk(memory, bytes);
  bytes = (bytes + _Alignof(max_align_t) - 1) & ~(_Alignof(max_align_t) - 1);
  if (bytes >= memory->left) {
    // Most pools serve one declaration, and should not pay for zeroing a whole chunk.
    memory->left = memory->next ? CHUNK_BYTES : bytes + CHUNK_BYTES / 32;
    memory->next = add_chunk(memory, memory->left);
  }
  char *start = memory->next;
  memory->next += bytes;
  memory->left -= bytes;
  return start;
}

char *pool_copy(pool *memory, const char *bytes, size_t length) {
  char *copy = pool_allocate(memory, length + 1, 1);
  if (length) memcpy(copy, bytes, length);
  return copy;
}

char *pool_join(pool *memory, const char *first, const char *second) {
  size_t first_length = strlen(first), second_length = strlen(second);
  char *joined = pool_allocate(memory, first_length + second_length + 1, 1);
  memcpy(joined, first, first_length + 1);
  memcpy(joined + first_length, second, second_length + 1);
  return joined;
}

char *pool_format(pool *memory, const char *format, ...) {
  char brief[256];
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(brief, sizeof brief, format, arguments);
  va_end(arguments);
  if (length < 0) out_of_memory();
  if ((size_t)length < sizeof brief) return pool_copy(memory, brief, (size_t)length);

  char *string = pool_allocate(memory, (size_t)length + 1, 1);
  va_start(arguments, format);
  vsnprintf(string, (size_t)length + 1, format, arguments);
  va_end(arguments);
  return string;
}

// The capacity is the next power of two, so it need not be stored.
void *pool_grow(pool *memory, void *items, size_t count, size_t size) {
  if (count & (count - 1)) return items;
  void *larger = pool_allocate(memory, count ? count * 2 : 1, size);
  if (count) memcpy(larger, items, count * size);
  return larger;
}

void pool_free(pool *memory) {
  while (memory->chunks) {
    struct pool_chunk *chunk = memory->chunks;
    memory->chunks = chunk->previous;
    free(chunk);
  }
  *memory = (pool){0};
}

void out_of_memory(void) {
  printer_last_words(NULL, "out of memory");
  exit(1);
}
