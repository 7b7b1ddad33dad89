/* A build log as lines, less what terminals, CI systems and build tools put around them. */
#pragma once

#include "sys/words.h"

/* `text` is any bytes but NUL. Lines continued by a backslash are joined. */
Words *log_lines(const char *text);

/* Reads `path`, or standard input for "-". UTF-16, as PowerShell writes it, is converted. */
char *log_read(const char *path, GError **error);
