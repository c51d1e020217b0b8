#include "cli/options.h"

#include "literal.h"
#include "support/output.h"
#include "support/spelling.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

const char options_help[] =
    "usage: shapec FILE.shape [-o OUT.h] [--depfile FILE]\n"
    "       shapec check FILE.shape...\n"
    "       shapec describe FILE.shape [--json | --svg] [-o OUT]\n"
    "       shapec import WEIGHTS... [-o OUT.shape] [--typed] [--depfile FILE]\n"
    "       shapec import MODEL (--list-kernels | --kernels FILE.shape) [-o OUT.shape]\n"
    "       shapec pack FILE.shape MODEL WEIGHTS... -o OUT [--raw | --section NAME]\n"
    "       shapec unpack FILE.shape MODEL IMAGE -o OUT.safetensors\n"
    "\n"
    "Turns the layouts in a .shape file into a C header.\n"
    "\n"
    "commands:\n"
    "  check           report errors and write nothing\n"
    "  describe        show layouts, memory maps and arena plans\n"
    "  import          write a .shape for a .safetensors, .npy, .onnx, .gguf or .tflite file\n"
    "  pack            fill a model from weight files: an image, or C source if OUT ends in .c\n"
    "  unpack          write an image's tensors as safetensors\n"
    "\n"
    "options:\n"
    "  -o OUT          write to OUT, not to standard output\n"
    "  -I DIR          also look for imports in DIR\n"
    "  -D NAME=VALUE   replace a constant, or for import give a symbolic extent its value\n"
    "  --depfile FILE  write OUT's dependencies for Make or Ninja\n"
    "  --json, --svg   describe for programs, or as a picture\n"
    "  --typed         import quantised blocks as their element types, not as bytes\n"
    "  --list-kernels  write a kernel for each of the model's operators\n"
    "  --kernels FILE  import the model as steps that call the kernels of FILE\n"
    "  --raw           pack the model's bytes alone, with no header\n"
    "  --section NAME  put packed C source in that linker section\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 on success, 1 for bad input, 2 for bad usage.\n";

// Long options are known by a letter here, but cannot be given as one.
static const struct option long_options[] = {{"depfile", required_argument, NULL, 'd'},
                                             {"json", no_argument, NULL, 'j'},
                                             {"svg", no_argument, NULL, 's'},
                                             {"raw", no_argument, NULL, 'r'},
                                             {"section", required_argument, NULL, 'L'},
                                             {"shared-defines", no_argument, NULL, 'S'},
                                             {"for-cmake", no_argument, NULL, 'S'},
                                             {"help", no_argument, NULL, 'h'},
                                             {"version", no_argument, NULL, 'V'},
                                             {"typed", no_argument, NULL, 't'},
                                             {"kernels", required_argument, NULL, 'k'},
                                             {"list-kernels", no_argument, NULL, 'l'},
                                             {NULL, 0, NULL, 0}};

static const struct {
  const char *name, *letters, *operands;
  size_t least, most;
} commands[] = {
    [COMMAND_HEADER] = {"", "oIDdS", "one .shape file", 1, 1},
    [COMMAND_CHECK] = {"check", "ID", "one or more .shape files", 1, SIZE_MAX},
    [COMMAND_DESCRIBE] = {"describe", "oIDjs", "one .shape file", 1, 1},
    [COMMAND_IMPORT] = {"import", "oIDdStkl", "one or more weight files", 1, SIZE_MAX},
    [COMMAND_PACK] = {"pack", "oIDdrLS", "a .shape file, a model and weight files", 3, SIZE_MAX},
    [COMMAND_UNPACK] = {"unpack", "oID", "a .shape file, a model and an image", 3, 3},
};

PRINTF_LIKE(1, 2) static bool misuse(const char *format, ...) {
  diagnostics report = diagnostics_for_terminal();
  va_list arguments;
  va_start(arguments, format);
  diagnostics_verror(&report, (location){0}, format, arguments);
  va_end(arguments);
  diagnostics_about(&report, SEVERITY_REMARK, NULL, "Try 'shapec --help'.");
  return false;
}

static bool add_definition(options *given, pool *memory, const char *argument) {
  const char *equals = strchr(argument, '=');
  if (!equals || equals == argument) return misuse("-D takes NAME=VALUE, not '%s'", argument);
  definition added = {.name = pool_copy(memory, argument, (size_t)(equals - argument))};
  const char *digits = equals + 1 + (equals[1] == '-');
  const char *problem = literal_number(digits, digits + strlen(digits), &added.value);
  if (problem) return misuse("-D %s: %s", argument, problem);
  if (equals[1] == '-') added.value = -added.value;
  LIST_PUSH(memory, given->program.definitions, added);
  return true;
}

// Compilers pass a section's name to the assembler as it is, where other characters have meanings.
// The comma is for Mach-O's "__TEXT,__weights".
static bool take_section(options *given, const char *name) {
  static const char allowed[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$,-";
  given->section = name;
  if (*name && !name[strspn(name, allowed)]) return true;
  return misuse("--section takes a name of letters, digits and the characters _ . $ , -");
}

static bool take_option(options *given, pool *memory, int letter, const char *word) {
  switch (letter) {
  case 1: LIST_PUSH(memory, given->operands, optarg); return true;
  case 'o': given->output = strcmp(optarg, "-") == 0 ? NULL : optarg; return true;
  case 'd': given->depfile = optarg; return true;
  case 'I': LIST_PUSH(memory, given->program.import_dirs, optarg); return true;
  case 'D': return add_definition(given, memory, optarg);
  case 'j': return given->json = true;
  case 's': return given->svg = true;
  case 'r': return given->raw = true;
  case 'L': return take_section(given, optarg);
  case 't': return given->typed = true;
  case 'l': return given->list_kernels = true;
  case 'k': given->kernels = optarg; return true;
  case 'S':
    given->own_definition_count = given->program.definitions.count;
    return given->for_cmake = true;
  case ':': return misuse("%s needs a value", word);
  default: return misuse("unknown option '%s'", word);
  }
}

static bool choose_command(options *given) {
  if (given->operands.count == 0) return misuse("no input file");
  spelling search = {.word = given->operands.items[0]};
  for (size_t i = COMMAND_CHECK; i < COUNT_OF(commands); i++) {
    spelling_consider(&search, commands[i].name);
    if (strcmp(commands[i].name, search.word) != 0) continue;
    given->action = (command)i;
    given->operands.items++;
    given->operands.count--;
    return true;
  }
  shape_path_facts facts;
  bool looks_like_path = strchr(search.word, '.') || shape_path_folder_length(search.word) > 0;
  if (looks_like_path || shape_path_examine(search.word, &facts)) return true;
  return search.best ? misuse("unknown command '%s'; did you mean '%s'?", search.word, search.best)
                     : misuse("unknown command '%s'", search.word);
}

// `words` has, by letter, how each option that was given was written.
static bool check_combination(const options *given, const char *const *words) {
  const char *name = commands[given->action].name, *space = *name ? " " : "";
  for (int letter = 'A'; letter <= 'z'; letter++)
    if (words[letter] && !strchr(commands[given->action].letters, letter))
      return misuse("'shapec%s%s' does not take %s", space, name, words[letter]);
  if (given->operands.count < commands[given->action].least ||
      given->operands.count > commands[given->action].most)
    return misuse("'shapec%s%s' takes %s", space, name, commands[given->action].operands);
  if (given->json && given->svg) return misuse("--json and --svg exclude each other");
  if (given->typed + given->list_kernels + (given->kernels != NULL) > 1)
    return misuse("--typed, --list-kernels and --kernels exclude each other");
  if (given->action == COMMAND_IMPORT && words['I'] && !given->kernels)
    return misuse("'shapec import' takes -I only with --kernels");
  if (given->depfile && !given->output) return misuse("--depfile needs -o FILE");
  if (output_would_replace(given->depfile, given->output))
    return misuse("--depfile and -o name the same file");
  if (given->action >= COMMAND_PACK && !words['o'])
    return misuse("'shapec %s' needs -o FILE", name);
  if (given->section && !options_ask_for_source(given))
    return misuse("--section is for C source, so it needs an output that ends in .c");
  return true;
}

bool options_ask_for_source(const options *given) {
  const char *extension = given->output ? strrchr(given->output, '.') : NULL;
  return extension && strcmp(extension, ".c") == 0;
}

bool options_parse(options *given, pool *memory, int argc, char **argv) {
  const char *words['z' + 1] = {0};
  // The leading '-' keeps the arguments in order, so the word being read is the one at optind.
  for (int at = optind, letter;
       (letter = getopt_long(argc, argv, "-:o:I:D:h", long_options, NULL)) != -1; at = optind) {
    if (letter == 'h' || letter == 'V') {
      given->action = letter == 'h' ? COMMAND_HELP : COMMAND_VERSION;
      return true;
    }
    if (!take_option(given, memory, letter, argv[at])) return false;
    words[letter] = argv[at];
  }
  for (; optind < argc; optind++) LIST_PUSH(memory, given->operands, argv[optind]);
  return choose_command(given) && check_combination(given, words);
}
