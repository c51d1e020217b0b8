#include "words.h"

#include <ctype.h>
#include <string.h>

static int is_line_end(int letter) {
  return letter == '\r' || letter == '\n';
}

static int is_line_end_or_slash(int letter) {
  return is_line_end(letter) || letter == '/';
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

// Whether the first character may lead a word of letters, as a space does.
static size_t lead_of(const char *text) {
  return !isalnum(*text) && !is_line_end(*text);
}

// Symbols with what trails them, or else white space up to its last line end.
static size_t symbols_or_spaces(const char *text, const char *end, int (*is_trailer)(int)) {
  const size_t space = *text == ' ', symbols = run_of(is_symbol, text + space, end);
  if (symbols) return space + symbols + run_of(is_trailer, text + space + symbols, end);

  for (size_t length = run_of(isspace, text, end); length > 0; length--)
    if (is_line_end(text[length - 1])) return length;
  return spaces(text, end);
}

static size_t llama_3(const char *text, const char *end) {
  const size_t ending = contraction(text, end, true);
  if (ending) return ending;

  const size_t lead = lead_of(text), letters = run_of(isalpha, text + lead, end);
  if (letters) return lead + letters;

  const size_t digits = run_of(isdigit, text, end);
  if (digits) return digits < 3 ? digits : 3;
  return symbols_or_spaces(text, end, is_line_end);
}

static size_t qwen_2(const char *text, const char *end) {
  return isdigit(*text) ? 1 : llama_3(text, end);
}

// Mistral's. A capital that follows a small letter begins a word.
static size_t tekken(const char *text, const char *end) {
  if (isdigit(*text)) return 1;
  const size_t lead = lead_of(text), capitals = run_of(isupper, text + lead, end);
  const size_t letters = capitals + run_of(islower, text + lead + capitals, end);
  return letters ? lead + letters : symbols_or_spaces(text, end, is_line_end_or_slash);
}

// A word is all letters, all digits or all symbols, and may have a space before it.
static size_t gpt_2(const char *text, const char *end) {
  const size_t ending = contraction(text, end, false);
  if (ending) return ending;

  const size_t space = *text == ' ';
  const size_t length = run_of(isalpha, text + space, end) + run_of(isdigit, text + space, end) +
                        run_of(is_symbol, text + space, end);
  return length ? space + length : spaces(text, end);
}

// Each digit is a word, and ends the text as far as the other rules can see.
static size_t smollm(const char *text, const char *end) {
  if (isdigit(*text)) return 1;
  const char *after = text + run_of(isspace, text, end);
  return gpt_2(text, after < end && isdigit(*after) ? after : end);
}

const word_rule *word_rule_named(const char *name, size_t length) {
  static const word_rule rules[] = {
      {"llama-bpe", llama_3, .has_whole_words = true, .usually_starts = true},
      {"llama3", llama_3, .has_whole_words = true, .usually_starts = true},
      {"llama-v3", llama_3, .has_whole_words = true, .usually_starts = true},
      {"falcon3", llama_3, .has_whole_words = true, .usually_starts = true},
      {"tekken", tekken, .has_whole_words = true, .usually_starts = true},
      {"smaug-bpe", .measure = llama_3},
      {"qwen2", .measure = qwen_2},
      {"gpt-2", .measure = gpt_2},
      {"smollm", .measure = smollm},
      {"starcoder", .measure = smollm},
      {"refact", .measure = smollm},
  };
  for (const word_rule *rule = rules; rule < rules + sizeof rules / sizeof *rules; rule++)
    if (strlen(rule->name) == length && memcmp(rule->name, name, length) == 0) return rule;
  return NULL;
}
