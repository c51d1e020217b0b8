#include "support/process.h"

#ifndef _WIN32
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

static void (*clean_up_hook)(void);
static bool (*explain_fault_hook)(void);

char **process_arguments(pool *memory, int *argc, char **argv) {
  (void)memory, (void)argc;
  return argv;
}

bool process_has_terminal(void) {
  return isatty(STDERR_FILENO);
}

void process_write_error(const char *string) {
  for (size_t left = strlen(string); left > 0;) {
    ssize_t written = write(STDERR_FILENO, string, left);
    if (written <= 0) return;
    string += written;
    left -= (size_t)written;
  }
}

static void stop_on_signal(int number) {
  bool is_explained = number == SIGBUS && explain_fault_hook();
  clean_up_hook();
  if (is_explained) _exit(EXIT_FAILURE);
  signal(number, SIG_DFL);
  raise(number);
}

void process_guard(void (*clean_up)(void), bool (*explain_fault)(void)) {
  static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGBUS};
  if (clean_up_hook) return;
  clean_up_hook = clean_up;
  explain_fault_hook = explain_fault;
  for (size_t i = 0; i < COUNT_OF(stops); i++) {
    bool was_ignored = signal(stops[i], stop_on_signal) == SIG_IGN; // as under nohup
    if (was_ignored) signal(stops[i], SIG_IGN);
  }
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  atexit(clean_up);
}

uint64_t process_disk_bytes(const char *path) {
  struct statvfs disk;
  if (statvfs(path, &disk) != 0) return 0;
  return (uint64_t)disk.f_blocks * disk.f_frsize;
}

#endif
