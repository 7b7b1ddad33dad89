/* JUnit XML, with a test case for each compile and each finding. Only news is a failure; a known
 * bug is a skipped case, as an expected failure is in pytest. */
#include "nightly/formats.h"
#include "nightly/notices.h"
#include "report/page.h"
#include "report/wording.h"
#include "sys/text.h"

typedef enum { CASE_PASSED, CASE_FAILED, CASE_ERROR, CASE_SKIPPED, CASE_ENDINGS } CaseEnding;

typedef struct {
    const char *name;
    GString *cases;
    double seconds;
    guint counts[CASE_ENDINGS];
} Suite;

typedef struct {
    const char *kernel, *name;
    CaseEnding ending;
    Status status;
    const char *message, *details;
} TestCase;

static void add_case(Suite *suite, TestCase test)
{
    static const char *const elements[] = {NULL, "failure", "error", "skipped"};
    const char *element = elements[test.ending], *status = status_name(test.status);

    suite->counts[test.ending]++;
    page_add(suite->cases, "    <testcase classname=\"%s\" name=\"%s\">", test.kernel, test.name);
    /* GitLab shows only the text, so that has the message too. */
    if (element)
        page_add(suite->cases, "<%s type=\"%s\" message=\"%s: %s\">%s\n%s</%s>", element, status,
                 status, test.message, test.message, test.details, element);
    page_add(suite->cases, "</testcase>\n");
}

static CaseEnding ending_of_cell(const Cell *cell)
{
    if (cell_is_news(cell))
        return CASE_FAILED;
    if (cell->status == STATUS_UNKNOWN)
        return CASE_ERROR;
    return cell->group || !cell->result ? CASE_SKIPPED : CASE_PASSED;
}

static void add_cell(Suite *suite, const Cell *cell)
{
    g_autofree char *name = g_strjoin(" ", cell->column->label, cell->variant, NULL);
    g_autofree char *detail = phrase_detail(cell);
    g_autofree char *message =
        detail ? g_strjoin("; ", detail, phrase_unfinished(cell->group), NULL) : NULL;
    g_autofree char *details = g_strjoin("\n", cell->command ? cell->command : "",
                                         cell->group ? cell->result->outcome->log : NULL, NULL);

    add_case(suite, (TestCase){cell->kernel->name, g_strchomp(name), ending_of_cell(cell),
                               cell->status, message, details});
}

/* GitLab shows only one of the cases that share a name, so the later ones on a line get a number.
 */
static char *name_of_notice(const Notice *notice, GHashTable *taken)
{
    g_autofree char *place = phrase_place(notice->record);
    const char *id = json_get_text(notice->record, "id");
    char *name = g_strdup_printf("%s at %s", id, place);

    for (guint number = 2;
         !g_hash_table_add(taken, g_strjoin("\n", notice->kernel->name, name, NULL)); number++) {
        g_free(name);
        name = g_strdup_printf("%s at %s (%u)", id, place, number);
    }
    return name;
}

static void add_notice(Suite *suite, const Notice *notice, GHashTable *taken)
{
    g_autofree char *name = name_of_notice(notice, taken);
    CaseEnding ending = notice->status == STATUS_NEW ? CASE_FAILED
                        : notice->finding            ? CASE_SKIPPED
                                                     : CASE_PASSED;

    add_case(suite, (TestCase){notice->kernel->name, name, ending, notice->status,
                               json_get_text(notice->record, "message"),
                               notice->finding ? notice->finding->fix : NULL});
}

/* Takes the suite's cases. */
static void add_suite(GString *xml, Suite *suite, const char *date)
{
    const guint *counts = suite->counts;
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    /* Ant's form of a time has no zone. */
    g_autofree char *timestamp = text_replace(date, "Z$", "");

    g_ascii_formatd(seconds, sizeof seconds, "%.3f", suite->seconds);
    page_add(xml,
             "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\" "
             "time=\"%s\" timestamp=\"%s\">\n",
             suite->name,
             counts[CASE_PASSED] + counts[CASE_FAILED] + counts[CASE_ERROR] + counts[CASE_SKIPPED],
             counts[CASE_FAILED], counts[CASE_ERROR], counts[CASE_SKIPPED], seconds, timestamp);
    g_string_append(g_string_append(xml, suite->cases->str), "  </testsuite>\n");
    g_string_free(suite->cases, TRUE);
}

char *night_junit(const Night *night)
{
    g_autoptr(GString) xml = g_string_new(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ptxbisect\">\n");
    Suite compiles = {"compiles", g_string_new(NULL), night->compile_seconds};
    Suite findings = {"findings", g_string_new(NULL)};
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < night->cells->len; i++)
        add_cell(&compiles, night->cells->pdata[i]);
    for (guint i = 0; i < night->notices->len; i++)
        add_notice(&findings, night->notices->pdata[i], taken);
    add_suite(xml, &compiles, night->date);
    add_suite(xml, &findings, night->date);
    g_string_append(xml, "</testsuites>\n");
    /* U+FFFE and U+FFFF are valid UTF-8, but not valid XML. */
    return text_replace(xml->str, "\\xef\\xbf[\\xbe\\xbf]", "?");
}
