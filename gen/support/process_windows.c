#include "support/process.h"

#ifdef _WIN32
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <shellapi.h>

#ifndef ENABLE_VIRTUAL_TERMINAL_PROCESSING
#define ENABLE_VIRTUAL_TERMINAL_PROCESSING 4
#endif

static void (*clean_up_hook)(void);
static bool (*explain_fault_hook)(void);

// main's own arguments are in the code page, which has lost the letters of other languages.
char **process_arguments(pool *memory, int *argc, char **argv) {
  int count;
  wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
  if (!wide) return argv;
  char **arguments = POOL_ARRAY(memory, char *, (size_t)count + 1);
  for (int i = 0; i < count; i++) {
    int room = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
    arguments[i] = POOL_ARRAY(memory, char, (size_t)room + 1);
    WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, arguments[i], room, NULL, NULL);
  }
  LocalFree(wide);
  *argc = count;
  return arguments;
}

bool process_has_terminal(void) {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode;
  return GetConsoleMode(console, &mode) &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

// A console shows bytes in its own code page, which is put back for the programs that follow.
void process_write_error(const char *string) {
  UINT code_page = GetConsoleOutputCP();
  DWORD written;
  SetConsoleOutputCP(CP_UTF8);
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), string, (DWORD)strlen(string), &written, NULL);
  SetConsoleOutputCP(code_page);
}

static BOOL WINAPI stop_on_request(DWORD event) {
  (void)event;
  clean_up_hook();
  return FALSE; // so that the system goes on to end the program
}

static LONG WINAPI stop_on_fault(EXCEPTION_POINTERS *fault) {
  bool is_in_file = fault->ExceptionRecord->ExceptionCode == EXCEPTION_IN_PAGE_ERROR;
  bool is_explained = is_in_file && explain_fault_hook();
  clean_up_hook();
  if (is_explained) ExitProcess(EXIT_FAILURE);
  return EXCEPTION_CONTINUE_SEARCH;
}

void process_guard(void (*clean_up)(void), bool (*explain_fault)(void)) {
  if (clean_up_hook) return;
  clean_up_hook = clean_up;
  explain_fault_hook = explain_fault;
  SetConsoleCtrlHandler(stop_on_request, TRUE);
  SetUnhandledExceptionFilter(stop_on_fault);
  atexit(clean_up);
}

uint64_t process_disk_bytes(const char *path) {
  wchar_t wide[MAX_PATH + 1], volume[MAX_PATH + 1];
  ULARGE_INTEGER total;
  bool is_known = MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, MAX_PATH + 1) &&
                  GetVolumePathNameW(wide, volume, MAX_PATH + 1) &&
                  GetDiskFreeSpaceExW(volume, NULL, &total, NULL);
  return is_known ? total.QuadPart : 0;
}

#endif
