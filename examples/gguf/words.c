#include "words.h"

#include <ctype.h>
#include <stdbool.h>

static int is_line_end(int letter) {
  return letter == '\r' || letter == '\n';
}

static int is_symbol(int letter) {
  return !isspace(letter) && !isalnum(letter);
}

// How many characters from `text` on are of a class.
static size_t run_of(int (*is_member)(int), const char *text, const char *end) {
  size_t length = 0;
  while (text + length < end && is_member(text[length])) length++;
  return length;
}

// The length of an ending such as 's or 'll, or 0.
static size_t contraction(const char *text, const char *end, bool in_any_case) {
  static const char *const endings[] = {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"};
  for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
    size_t length = 0;
    while (endings[i][length] && text + length < end &&
           (in_any_case ? tolower(text[length]) : text[length]) == endings[i][length])
      length++;
    if (!endings[i][length]) return length;
  }
  return 0;
}

// White space, but for its last character if that can begin the next word.
static size_t spaces(const char *text, const char *end) {
  const size_t length = run_of(isspace, text, end);
  return length > 1 && text + length < end ? length - 1 : length;
}

size_t words_of_llama_3(const char *text, const char *end) {
  const size_t ending = contraction(text, end, true);
  if (ending) return ending;

  const size_t lead = !isalnum(*text) && !is_line_end(*text);
  const size_t letters = run_of(isalpha, text + lead, end);
  if (letters) return lead + letters;

  const size_t digits = run_of(isdigit, text, end);
  if (digits) return digits < 3 ? digits : 3;

  const size_t space = *text == ' ', symbols = run_of(is_symbol, text + space, end);
  if (symbols) return space + symbols + run_of(is_line_end, text + space + symbols, end);

  for (size_t length = run_of(isspace, text, end); length > 0; length--)
    if (is_line_end(text[length - 1])) return length;
  return spaces(text, end);
}

// Each digit is a word, and ends the text as far as the other rules can see.
size_t words_of_smollm(const char *text, const char *end) {
  if (isdigit(*text)) return 1;
  const size_t ending = contraction(text, end, false);
  if (ending) return ending;

  const size_t space = *text == ' ';
  const size_t letters = run_of(isalpha, text + space, end);
  const size_t symbols = run_of(is_symbol, text + space, end);
  if (letters || symbols) return space + letters + symbols;

  const char *after = text + run_of(isspace, text, end);
  return spaces(text, after < end && isdigit(*after) ? after : end);
}
