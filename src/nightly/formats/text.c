/* The summary for a terminal, or for cron's mail: what changed, and then one line for the rest. */
#include "sys/text.h"
#include "nightly/formats.h"
#include "nightly/notices.h"
#include "nightly/shards.h"
#include "report/wording.h"
#include "sys/files.h"
#include "sys/progress.h"

#define NAMES_SHOWN 5
#define LINES_SHOWN 40

/* A label in a column of its own, and then the line. */
G_GNUC_PRINTF(4, 5)
static void add_row(GString *text, const char *label, Status status, const char *format, ...)
{
    static const char *const colours[STATUS_COUNT] = {"1;31", "1;33", "1;32",
                                                      "33", [STATUS_UNKNOWN] = "1;35"};
    const char *colour = *label && stream_takes_colour(stdout) ? colours[status] : NULL;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *clean = text_clean(line);
    if (colour)
        g_string_append_printf(text, "\033[%sm%-9s\033[0m %s\n", colour, label, clean);
    else
        g_string_append_printf(text, "%-9s %s\n", label, clean);
}

static char *shown_path(const Night *night, const char *name)
{
    g_autofree char *here = g_get_current_dir();

    return g_build_filename(path_relative(night->out, here), name, NULL);
}

static void add_report_row(GString *text, const Night *night, const Group *group)
{
    g_autofree char *report = group_report(night, group);
    g_autofree char *where = report ? shown_path(night, report) : phrase_no_report(night, group);

    add_row(text, "", STATUS_PASS, "%s%s: %s", group->was_open ? "known as " : "", group->id,
            where);
}

static void add_changes(GString *text, const Night *night)
{
    g_autoptr(GPtrArray) changes = changes_to_report(night);

    for (guint i = 0; i < MIN(changes->len, LINES_SHOWN); i++) {
        const Change *change = changes->pdata[i];
        g_autofree char *names = phrase_cells(
            night, change->cells, change->status == STATUS_SKIPPED ? LINES_SHOWN : NAMES_SHOWN);

        add_row(text, status_name(change->status), change->status, "%s", names);
        add_row(text, "", STATUS_PASS, "%s", change->detail);
        if (change->group)
            add_report_row(text, night, change->group);
    }
    if (changes->len > LINES_SHOWN)
        add_row(text, "", STATUS_PASS, "and %u more", changes->len - LINES_SHOWN);
}

static void add_notices(GString *text, const Night *night)
{
    guint count = night->notices->len - notices_count(night, STATUS_KNOWN);
    g_autoptr(Words) unchecked = unchecked_to_report(night);

    for (guint i = 0; i < MIN(count, LINES_SHOWN); i++) {
        const Notice *notice = night->notices->pdata[i];
        g_autofree char *place = phrase_place(notice->record);

        add_row(text, status_name(notice->status), notice->status, "%s: %s [%s]", place,
                json_get_text(notice->record, "message"), json_get_text(notice->record, "id"));
    }
    if (count > LINES_SHOWN)
        add_row(text, "", STATUS_PASS, "and %u more findings", count - LINES_SHOWN);
    for (guint i = 0; i < MIN(unchecked->len, NAMES_SHOWN); i++)
        add_row(text, "unchecked", STATUS_PASS, "%s", words_at(unchecked, i));
    if (unchecked->len > NAMES_SHOWN)
        add_row(text, "", STATUS_PASS, "and %u more", unchecked->len - NAMES_SHOWN);
}

/* A known group has no row among the changes, which say it of the others. */
static void add_unfinished(GString *text, const Night *night)
{
    for (guint i = 0; i < night->groups->len; i++) {
        const Group *group = night->groups->pdata[i];

        if (group->status == STATUS_KNOWN && phrase_unfinished(group))
            add_row(text, "known", STATUS_KNOWN, "%s: %s", group->id, phrase_unfinished(group));
    }
}

static void add_totals(GString *text, const Night *night)
{
    g_autoptr(GPtrArray) groups = groups_to_report(night);
    guint group_counts[STATUS_COUNT] = {0};
    guint notice_counts[STATUS_COUNT];

    for (guint i = 0; i < groups->len; i++)
        group_counts[((const Group *)groups->pdata[i])->status]++;
    for (Status status = 0; status < STATUS_COUNT; status++)
        notice_counts[status] = notices_count(night, status);

    const char *const labels[] = {"compiles", "groups", "findings"};
    const guint *const counts[] = {night->counts, group_counts, notice_counts};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_autofree char *line = phrase_statuses(counts[i]);

        if (*line)
            add_row(text, labels[i], STATUS_PASS, "%s", line);
    }
}

char *night_text(const Night *night)
{
    GString *text = g_string_new(NULL);
    g_autofree char *effort = phrase_effort(night);
    g_autofree char *page = shown_path(night, PAGE_NAME);

    g_string_append_printf(text, "night %u, %s\n\n", night->number, effort);

    gsize heading = text->len;
    add_changes(text, night);
    add_notices(text, night);
    g_string_append(text, text->len > heading ? "\n" : "nothing has changed\n\n");
    add_unfinished(text, night);
    add_totals(text, night);
    add_row(text, "report", STATUS_PASS, "%s", page);
    return g_string_free(text, FALSE);
}

char *shard_text(const Night *night)
{
    g_autofree char *effort = phrase_effort(night);
    g_autofree char *journal = shard_path(night, ".jsonl");
    g_autofree char *shown = shown_path(night, path_below(journal, night->out));

    return g_strdup_printf("shard %u/%u, %s\nresults are in %s; --merge reports them\n",
                           night->options->shard, night->options->shard_count, effort, shown);
}
