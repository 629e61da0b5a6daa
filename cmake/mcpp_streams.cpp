// What the shared library's copy of mcpp calls the standard streams. Dependencies.cmake says why.
#include <cstdio>

extern "C" {
std::FILE* mcpp_stdin = stdin;
std::FILE* mcpp_stdout = stdout;
std::FILE* mcpp_stderr = stderr;
}
