/* index.html: the groups with links to their reports, the findings, the trend over nights, and
 * the grid of kernels and toolkits. It needs no script: a checkbox and CSS fold the quiet rows. */
#include "nightly/formats.h"
#include "nightly/notices.h"
#include "report/page.h"
#include "report/wording.h"
#include "sys/embedded.h"

/* A grid with more rows than this opens with those that pass folded away. */
#define ROWS_UNFOLDED 60
#define NAMES_SHOWN 3
#define NIGHTS_LISTED 14

EMBED(night_style, "src/nightly/formats/night.css");

static const char *class_of(Status status)
{
    static const char *const classes[STATUS_COUNT] = {
        [STATUS_NEW] = "bad",      [STATUS_CHANGED] = "bad", [STATUS_FIXED] = "good",
        [STATUS_FLAKY] = "odd",    [STATUS_KNOWN] = "odd",   [STATUS_UNKNOWN] = "bad",
        [STATUS_SKIPPED] = "none", [STATUS_PASS] = "good",
    };

    return classes[status];
}

static void add_status(GString *page, Status status)
{
    page_add(page, "<td class=\"status %s\">%s</td>", class_of(status), status_name(status));
}

static void add_report_links(GString *page, const Night *night, const Group *group)
{
    static const char *const names[] = {"report.html", "repro.cu", "repro.ptx", "bundle.tar.gz"};
    g_autofree char *excuse = phrase_no_report(night, group);

    /* Of an unfinished run, only the page that says so. */
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = group_file(night, group, names[i]);

        if (path && (i == 0 || !phrase_unfinished(group)))
            page_add(page, "<a class=\"status\" href=\"%s\">%s</a> ", path, names[i]);
    }
    page_add(page, "<span class=\"dim\">%s</span>", excuse);
}

static void add_group(GString *page, const Night *night, const Group *group)
{
    const GPtrArray *cells = group->members->len ? group->members : group->departed;
    const Cell *first = group->members->len ? group->members->pdata[0] : NULL;
    g_autofree char *failure = phrase_failure(group->failure);
    g_autofree char *names = phrase_cells(night, cells, NAMES_SHOWN);
    g_autofree char *day = g_strndup(group->first_seen, sizeof "2000-01-01" - 1);

    page_add(page, "<tr id=\"%s\">", group->id);
    add_status(page, group->status);
    page_add(page, "<td>%s<br><span class=\"dim\"><code>%s</code>, first seen %s</span>", failure,
             group->id, day);
    if (first && first->command)
        page_add(page, "<details><summary>Command and output</summary><pre>%s\n%s</pre></details>",
                 first->command, first->result->outcome->log);
    page_add(page, "</td><td>%s</td><td>", names);
    add_report_links(page, night, group);
    page_add(page, "</td></tr>\n");
}

static void add_groups(GString *page, const Night *night)
{
    g_autoptr(GPtrArray) groups = groups_to_report(night);

    if (groups->len == 0)
        return;
    page_add(page, "<h2>Failures</h2>\n<table id=\"groups\"><thead><tr><th>Status</th>"
                   "<th>Failure</th><th>Kernels</th><th>Report</th></tr></thead><tbody>\n");
    for (guint i = 0; i < groups->len; i++)
        add_group(page, night, groups->pdata[i]);
    page_add(page, "</tbody></table>\n");
}

static void add_notices(GString *page, const Night *night)
{
    g_autoptr(Words) unchecked = unchecked_to_report(night);

    if (night->notices->len == 0 && unchecked->len == 0)
        return;
    page_add(page, "<h2>Memory findings</h2>\n<table id=\"findings\"><tbody>\n");
    for (guint i = 0; i < night->notices->len; i++) {
        const Notice *notice = night->notices->pdata[i];
        g_autofree char *place = phrase_place(notice->record);

        page_add(page, "<tr>");
        add_status(page, notice->status);
        page_add(page, "<td>%s</td><td>%s [%s]<br><span class=\"dim\">%s</span></td></tr>\n", place,
                 json_get_text(notice->record, "message"), json_get_text(notice->record, "id"),
                 notice->finding ? notice->finding->fix : NULL);
    }
    page_add(page, "</tbody></table>\n");
    for (guint i = 0; i < unchecked->len; i++)
        page_add(page, "<p class=\"dim\">Unchecked: %s</p>\n", words_at(unchecked, i));
}

static void add_trend_table(GString *page, const json_t *trend)
{
    size_t count = json_array_size(trend);

    page_add(page,
             "<div class=\"wide\"><table id=\"trend\"><thead><tr><th>Night</th><th>Date</th>");
    for (Status status = 0; status < STATUS_COUNT; status++)
        page_add(page, "<th>%s</th>", status_name(status));
    page_add(page, "<th>findings</th></tr></thead><tbody>\n");
    for (size_t back = 1; back <= MIN(count, NIGHTS_LISTED); back++) {
        const json_t *point = json_array_get(trend, count - back);

        page_add(page, "<tr><td>%u</td><td class=\"status\">%s</td>", json_count_at(point, "night"),
                 json_get_text(point, "date"));
        for (Status status = 0; status < STATUS_COUNT; status++)
            page_add(page, "<td>%u</td>", json_count_at(point, status_name(status)));
        page_add(page, "<td>%u</td></tr>\n", json_count_at(point, "findings"));
    }
    page_add(page, "</tbody></table></div>\n");
}

static void add_trend(GString *page, const Night *night)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(ChartPoint));
    g_autoptr(Words) labels = words_new();

    for (size_t i = 0; i < json_array_size(night->trend); i++) {
        const json_t *then = json_array_get(night->trend, i);
        guint failing = json_count_at(then, "new") + json_count_at(then, "changed") +
                        json_count_at(then, "known") + json_count_at(then, "flaky");

        words_addf(labels, "%s: %u failing", json_get_text(then, "date"), failing);

        ChartPoint point = {json_count_at(then, "night"), failing, words_at(labels, i)};
        g_array_append_val(points, point);
    }
    page_add(page, "<h2>Trend</h2>\n");
    page_add_chart(page, points, &(ChartStyle){"night", "failing compiles"});
    add_trend_table(page, night->trend);
}

static void add_cell(GString *page, const Cell *cell)
{
    g_autofree char *detail = phrase_detail(cell);
    const Group *group = cell->group ? cell->group : cell->former;

    page_add(page, "<td class=\"%s\"", class_of(cell->status));
    if (detail)
        page_add(page, " title=\"%s\"", detail);
    if (group)
        page_add(page, "><a href=\"#%s\">%s</a></td>", group->id, status_name(cell->status));
    else
        page_add(page, ">%s</td>", status_name(cell->status));
}

/* One kernel and variant, on each toolkit. */
typedef struct {
    GPtrArray *cells;
    Status worst; /* the first in the order of Status */
} GridRow;

static void row_clear(void *data)
{
    g_ptr_array_unref(((GridRow *)data)->cells);
}

static int compare_rows(const void *a, const void *b)
{
    return (int)((const GridRow *)a)->worst - (int)((const GridRow *)b)->worst;
}

/* A kernel's rows are the last ones made, since its cells stand together. */
static GridRow *row_for(GArray *rows, const Cell *cell)
{
    for (guint i = rows->len; i-- > 0;) {
        GridRow *row = &g_array_index(rows, GridRow, i);
        const Cell *first = row->cells->pdata[0];

        if (first->kernel != cell->kernel)
            break;
        if (g_str_equal(first->variant, cell->variant))
            return row;
    }

    GridRow row = {g_ptr_array_new(), STATUS_PASS};
    g_array_append_val(rows, row);
    return &g_array_index(rows, GridRow, rows->len - 1);
}

/* NULL where the kernel does not ask for that toolkit. */
static const Cell *cell_in(const GridRow *row, const Column *column)
{
    for (guint i = 0; i < row->cells->len; i++)
        if (((const Cell *)row->cells->pdata[i])->column == column)
            return row->cells->pdata[i];
    return NULL;
}

static void add_row(GString *page, const Night *night, const GridRow *row)
{
    const Cell *first = row->cells->pdata[0];

    page_add(page, "<tr class=\"%s\"><th>%s <span class=\"dim\">%s</span></th>",
             row->worst == STATUS_PASS ? "quiet" : "", first->kernel->name, first->variant);
    for (guint i = 0; i < night->columns->len; i++) {
        const Cell *cell = cell_in(row, night->columns->pdata[i]);

        if (cell)
            add_cell(page, cell);
        else
            page_add(page, "<td></td>");
    }
    page_add(page, "</tr>\n");
}

static void add_grid(GString *page, const Night *night)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(GridRow));

    g_array_set_clear_func(rows, row_clear);
    for (guint i = 0; i < night->cells->len; i++) {
        Cell *cell = night->cells->pdata[i];
        GridRow *row = row_for(rows, cell);

        g_ptr_array_add(row->cells, cell);
        row->worst = MIN(row->worst, cell->status);
    }
    g_array_sort(rows, compare_rows);
    page_add(page,
             "<h2>Kernels</h2>\n<input type=\"checkbox\" id=\"all\" %s> "
             "<label for=\"all\">Also show those that pass everywhere</label>\n"
             "<div class=\"wide\"><table id=\"grid\"><thead><tr><th>Kernel</th>",
             rows->len <= ROWS_UNFOLDED ? "checked" : "");
    for (guint i = 0; i < night->columns->len; i++)
        page_add(page, "<th>%s</th>", ((const Column *)night->columns->pdata[i])->label);
    page_add(page, "</tr></thead><tbody>\n");
    for (guint i = 0; i < rows->len; i++)
        add_row(page, night, &g_array_index(rows, GridRow, i));
    page_add(page, "</tbody></table></div>\n");
}

char *night_html(const Night *night)
{
    g_autofree char *name = g_path_get_basename(night->corpus->root);
    g_autofree char *title =
        g_strdup_printf("%s, night %u: %s", name, night->number,
                        night_has_news(night) ? "something is new" : "nothing new");
    g_autofree char *statuses = phrase_statuses(night->counts);
    g_autofree char *effort = phrase_effort(night);
    GString *page = page_begin(title, night_style);

    page_add(page, "<h1>%s</h1>\n<p><strong>%s.</strong> %s. <span class=\"dim\">%s</span></p>\n",
             title, statuses, effort, night->date);
    add_groups(page, night);
    add_notices(page, night);
    add_trend(page, night);
    add_grid(page, night);
    return page_end(page);
}
