/* All that a run has to say, as plain data: the content of report.json, and the files that it
 * names. Every format is written from this alone, so whatever a person is shown, a script can read.
 * docs/reference.md describes the keys. */
#pragma once

#include "sys/json.h"

#define REPORT_FORMAT 1

/* A reproducer of so many lines can be read at a glance. */
#define SHORT_REPRODUCER_LINES 40

typedef struct {
    json_t *facts;     /* its strings are clean: see text_clean */
    GHashTable *files; /* path below the run folder -> text, byte for byte */
} Report;

Report *report_new(void);
Report *report_copy(const Report *report);

/* From a run folder or an unpacked bundle, with the files of its reproducers. */
Report *report_read(const char *folder, GError **error);

/* Its report.json alone, unchecked; NULL without one. */
json_t *facts_of_folder(const char *folder);

/* Whether the search ran to its end, though a later step may have been stopped. */
bool facts_are_reduced(const json_t *facts);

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

/* The value at a path such as "failure.kind", or NULL. */
json_t *fact(const json_t *object, const char *path);
const char *fact_text(const json_t *object, const char *path);
guint fact_count(const json_t *object, const char *path);
double fact_number(const json_t *object, const char *path);
bool fact_is(const json_t *object, const char *path, const char *text);

/* Never NULL: empty unless the value is a list of strings. */
Words *fact_words(const json_t *object, const char *path);

/* Sets nothing when `text` is NULL. */
void fact_set_text(json_t *object, const char *key, const char *text);

/* Runs the next statement for each item of the list at `path`, which may be absent. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here
#define FOR_EACH_FACT(item, object, path)                                                          \
    for (size_t item##_index = 0; item##_index < json_array_size(fact(object, path));              \
         item##_index++)                                                                           \
        for (json_t *item = json_array_get(fact(object, path), item##_index); item; (item) = NULL)
// NOLINTEND(bugprone-macro-parentheses)

/* The keys under which the verified reproducers stand, ending with NULL. */
extern const char *const reproducer_keys[];

/* Where the program or library that compiles the main reproducer was, or NULL in a bundle. */
const char *report_tool_path(const Report *report);

/* The user's own test wants the reproducer's file number `index` under the name of that input. */
char *report_name_for_test(const Report *report, guint index);

/* The paths of the files of one of those, the main one first. */
Words *entry_files(const json_t *entry);

/* Those of all three. */
Words *report_reproducer_files(const Report *report);

/* The command that compiles one in the folder where those lie: "nvcc", "-cubin", "repro.cu". */
Words *entry_command(const json_t *entry);
