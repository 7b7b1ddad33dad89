/* All that a run has to say, as plain data: the content of report.json, and the files that it
 * names. Every format is written from this alone, so whatever a person is shown, a script can read.
 * docs/reference.md describes the keys. */
#pragma once

#include "sys/json.h"

#define REPORT_FORMAT 1

/* A reproducer of so many lines can be read at a glance. */
#define SHORT_REPRODUCER_LINES 40

typedef struct {
    json_t *json;      /* its strings are clean: see text_clean */
    GHashTable *files; /* path below the run folder -> text, byte for byte */
} Report;

Report *report_new(void);
Report *report_copy(const Report *report);

/* From a run folder or an unpacked bundle, with the files of its reproducers. */
Report *report_read(const char *folder, GError **error);

/* Its report.json alone, unchecked; NULL without one. */
json_t *report_json_of_folder(const char *folder);

/* Whether the search ran to its end, though a later step may have been stopped. */
bool report_json_is_reduced(const json_t *json);

/* Whether to urge the user to file it: it is reduced, and may be the compiler's fault. */
bool report_is_fit_to_file(const Report *report);

void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

void report_add_file(Report *report, const char *name, const char *text);
void report_copy_reproducers(Report *to, const Report *from);
const char *report_file(const Report *report, const char *name);

/* Something that the user should know, as a sentence without its capital and full stop. */
void report_add_note(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Moves those of `from` to `report`. */
void report_take_notes(Report *report, Report *from);

/* The keys under which the verified reproducers stand, ending with NULL. */
extern const char *const reproducer_keys[];

/* Where the program or library that compiles the main reproducer was, or NULL in a bundle. */
const char *report_tool_path(const Report *report);

/* The NAME=value words with which that was run; none in a bundle. */
Words *report_environment(const Report *report);

/* The paths of the files of one of those, the main one first. */
Words *entry_files(const json_t *entry);

/* Those of all three. */
Words *report_reproducer_files(const Report *report);

/* The command that compiles one in the folder where those lie: "nvcc", "-cubin", "repro.cu". */
Words *entry_command(const json_t *entry);
