// jansson gathers each token in a buffer that it doubles as needed. If that allocation fails it
// drops a byte and goes on (2.14 does), which changes a key or, for a closing quote, corrupts the
// heap. So the buffer is made to grow beforehand, at a moment when a failure can still be seen:
// jansson is given ["xxx...", TEXT], where the string is longer than any token of the text.
#include "json.h"

#include <errno.h>

#define BEFORE_PADDING "[\""
#define BEFORE_TEXT "\","

enum { PIECE_OPENING, PIECE_PADDING, PIECE_BETWEEN, PIECE_TEXT, PIECE_CLOSING, PIECE_COUNT };

typedef struct feeder {
  span pieces[PIECE_COUNT]; // what is left of each; the padding has no `bytes`
  size_t next;
  bool is_starved;
} feeder;

static size_t longest_token(span text) {
  size_t longest = 0, start = 0;
  bool is_in_string = false;
  for (size_t i = 0; i < text.size; i++) {
    unsigned char byte = text.bytes[i];
    if (byte == '"') is_in_string = !is_in_string;
    if (is_in_string && byte == '\\') i++;
    if (!is_in_string && (byte == ',' || byte == ':' || byte == ' ')) start = i + 1;
    if (i + 1 - start > longest) longest = i + 1 - start;
  }
  return longest;
}

// A little more than a power of two, so that the last doubling comes well before the closing quote.
static size_t padding_for(span text) {
  size_t longest = longest_token(text), power = 16;
  while (power < longest) power *= 2;
  return power + 4;
}

static size_t feed(void *buffer, size_t room, void *context) {
  feeder *from = context;
  while (from->next < PIECE_COUNT && from->pieces[from->next].size == 0) from->next++;
  from->is_starved |= from->next == PIECE_BETWEEN && errno == ENOMEM;
  if (from->next == PIECE_COUNT || from->is_starved) return 0;
  span *piece = &from->pieces[from->next];
  size_t size = piece->size < room ? piece->size : room;
  piece->size -= size;
  if (piece->bytes) {
    memcpy(buffer, piece->bytes, size);
    piece->bytes += size;
  } else {
    memset(buffer, 'x', size);
  }
  return size;
}

// Gives the array of the padding and the text. jansson does not always tell that it ran out of
// memory: it may give no cause, or blame the text.
static json_t *load_padded(span text, size_t padding, json_error_t *error, bool *is_starved) {
  feeder from = {.pieces = {span_of_string(BEFORE_PADDING),
                            {NULL, padding},
                            span_of_string(BEFORE_TEXT),
                            text,
                            span_of_string("]")}};
  errno = 0;
  json_t *pair = json_load_callback(feed, &from, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, error);
  *is_starved = !pair && (from.is_starved || errno == ENOMEM || !*error->text ||
                          json_error_code(error) == json_error_out_of_memory);
  return pair;
}

static void fail_on_syntax(const shard *file, span text, const char *what, size_t position,
                           const json_error_t *error) {
  if (position > text.size)
    shape_shard_fail(file, "%s is not valid JSON: it ends early", what);
  else
    shape_shard_fail(file, "%s is not valid JSON at byte %zu: %s", what,
                     (size_t)(text.bytes - file->bytes.bytes) + position, QUOTED(error->text));
}

json_t *shape_json_object(const shard *file, span text, const char *what) {
  size_t padding = padding_for(text), lead = padding + strlen(BEFORE_PADDING BEFORE_TEXT);
  json_error_t error;
  bool is_starved;
  json_t *pair = load_padded(text, padding, &error, &is_starved);
  // A malloc that succeeds at its second attempt may also leave ENOMEM behind.
  if (is_starved) pair = load_padded(text, padding, &error, &is_starved);

  json_t *root = json_array_size(pair) == 2 ? json_array_get(pair, 1) : NULL;
  if (is_starved)
    shape_shard_fail_as(file, SHAPE_NO_MEMORY, "out of memory");
  else if (!pair)
    fail_on_syntax(file, text, what, (size_t)error.position - lead, &error);
  else if (!json_is_object(root))
    shape_shard_fail(file, "%s is not a JSON object", what);
  root = json_is_object(root) ? json_incref(root) : NULL;
  json_decref(pair);
  return root;
}

static bool add_entry(shard *file, const char *key, const json_t *value) {
  shape_metadata read = {.integer = json_integer_value(value), .real = json_number_value(value)};
  if (json_is_string(value)) {
    span text = {(const unsigned char *)json_string_value(value), json_string_length(value)};
    read.kind = SHAPE_METADATA_STRING;
    read.text = shape_shard_copy(file, text);
    read.length = text.size;
  } else if (json_is_boolean(value)) {
    read.kind = SHAPE_METADATA_BOOL;
    read.integer = json_is_true(value);
  } else if (json_is_number(value)) {
    read.kind = json_is_integer(value) ? SHAPE_METADATA_INTEGER : SHAPE_METADATA_REAL;
  } else {
    return true;
  }
  file->metadata[file->metadata_count++] =
      (metadata_entry){shape_shard_copy(file, span_of_string(key)), read};
  return !shard_has_failed(file);
}

bool shape_json_metadata(shard *file, json_t *object) {
  if (!shape_shard_expect_metadata(file, json_object_size(object))) return false;
  for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
    if (!add_entry(file, json_object_iter_key(at), json_object_iter_value(at))) return false;
  return true;
}
