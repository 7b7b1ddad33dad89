/* Reading and writing whole files, with errors that carry the right exit code. */
#pragma once

#include "sys/error.h"
#include "sys/words.h"

#define FILE_LIMIT_MB 512

/* A text file that the user gave us, byte for byte. One that is missing, binary, UTF-16 or over
 * FILE_LIMIT_MB is an ERROR_INPUT that says so. */
char *file_read_text(const char *path, GError **error);

/* The same for code. Compilers differ on where its lines end if they end in CR alone, so that is an
 * ERROR_INPUT too. */
char *file_read_source(const char *path, GError **error);

/* What follows a UTF-8 byte order mark, or all of `text`. */
const char *skip_bom(const char *text);

/* Replaces the file in one step, making its folder first. Failure is an ERROR_MACHINE. */
bool file_write(const char *path, const char *text, GError **error);

/* The same for a file in a scratch folder, which need not survive a crash. */
bool file_write_scratch(const char *path, const char *text, GError **error);

/* With its mode, making its folder first. */
bool file_copy(const char *from, const char *to, GError **error);

/* Of its bytes. Empty when `path` is NULL or cannot be read. */
char *file_checksum(const char *path);

bool folder_make(const char *path, GError **error);
void folder_remove(const char *path);
bool folder_holds(const char *folder, const char *name);

/* What matches the shell pattern in `folder`, whose own name is taken literally. {a,b} keeps its
 * order. */
Words *folder_glob(const char *folder, const char *pattern);

/* `path` as seen from `directory` (NULL: the working one), without "." and ".." parts. A link is
 * resolved only where ".." follows it. */
char *path_absolute(const char *path, const char *directory);

/* With every link resolved; as it is, when there is no such file. */
char *path_real(const char *path);

/* Whether `path` is relative and has no ".." part. */
bool path_stays_below(const char *path);

/* The part of `path` below `directory`, or NULL when it lies elsewhere. */
const char *path_below(const char *path, const char *directory);

/* That part, or all of `path` when it lies elsewhere. */
const char *path_relative(const char *path, const char *directory);

/* Below `directory`, or that itself. */
bool path_is_within(const char *path, const char *directory);

/* The base name, less its last extension. */
char *path_stem(const char *path);

/* One of our own programs, which are installed side by side. */
char *path_of_program(const char *name);
