/* The preprocessor's `# 12 "file.h" 1 3` lines. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint line; /* of the text that follows */
    char *path;
    bool enters, returns, is_system;
} LineMarker;

/* Reads up to the end of the line. Returns false for any other line. */
bool line_marker_parse(const char *text, LineMarker *marker);

/* Not <built-in> or <command-line>, and not the working folder, which -g adds. */
bool line_marker_names_file(const LineMarker *marker);

void line_marker_clear(LineMarker *marker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LineMarker, line_marker_clear)
