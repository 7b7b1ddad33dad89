/* The messages of cudafe++, cicc, tileiras, ptxas, nvlink and the host compiler, in one form. */
#pragma once

#include "sys/words.h"

typedef enum { SEVERITY_NOTE, SEVERITY_ERROR, SEVERITY_INTERNAL } Severity;

typedef struct {
    Severity severity;
    char *file; /* NULL when it names none */
    guint line;
    char *text; /* without the position and the word "error" */
} Diagnostic;

/* Any line is at least a note. */
Diagnostic *diagnostic_parse(const char *line);

/* Of Diagnostic: the errors in a log, less those that only sum up the others. */
GPtrArray *diagnostic_errors(const char *log);

/* The text with what a reduction may change masked: paths, numbers, argument lists, and all of a
 * mangled name but the name itself. */
char *diagnostic_signature(const Diagnostic *diagnostic);

/* Adds the identifiers that the text quotes. */
void diagnostic_add_names(const Diagnostic *diagnostic, Words *names);

/* The plain name of the first mangled one in a message, or NULL. */
char *diagnostic_first_symbol(const char *text);

void diagnostic_free(Diagnostic *diagnostic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnostic, diagnostic_free)
