// Memory that is freed all at once. Allocation never returns NULL: see out_of_memory.
#ifndef SHAPEC_SUPPORT_POOL_H
#define SHAPEC_SUPPORT_POOL_H

#include <stddef.h>

#if defined(__MINGW32__) && !defined(__clang__) // where "printf" means Microsoft's old formats
#define PRINTF_LIKE(format_index, first) __attribute__((format(gnu_printf, format_index, first)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))
#else
#define PRINTF_LIKE(format_index, first)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Starts as {0}.
typedef struct pool {
  struct pool_chunk *chunks;
  char *next;
  size_t left;
} pool;

// Zeroed, and aligned for any type.
void *pool_allocate(pool *memory, size_t count, size_t size);
#define POOL_ARRAY(memory, type, count) ((type *)pool_allocate(memory, count, sizeof(type)))
#define POOL_NEW(memory, type) POOL_ARRAY(memory, type, 1)

// These give a string that ends in NUL.
char *pool_copy(pool *memory, const char *bytes, size_t length);
char *pool_join(pool *memory, const char *first, const char *second);
char *pool_format(pool *memory, const char *format, ...) PRINTF_LIKE(2, 3);

void pool_free(pool *memory);

// A growing array in a pool. Starts as {0}. Growth moves the items.
#define LIST(type)                                                                                 \
  struct {                                                                                         \
    type *items; /* NOLINT(bugprone-macro-parentheses) */                                          \
    size_t count;                                                                                  \
  }
// `item` must not itself push to the list.
#define LIST_PUSH(memory, list, ...)                                                               \
  ((list).items = pool_grow(memory, (list).items, (list).count,                                    \
                            sizeof *(list).items), /* NOLINT(bugprone-sizeof-expression) */        \
   (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

// Room for one more item in an array that only this function has sized.
void *pool_grow(pool *memory, void *items, size_t count, size_t size);

// Says so and ends the program with status 1. Unfinished outputs are removed on the way.
_Noreturn void out_of_memory(void);

#endif
