/* Keeps what was found, and prints it for people or for scripts. */
#include "doctor/examination.h"

#include "sys/text.h"

Examination *examination_new(void)
{
    Examination *examination = g_new0(Examination, 1);

    examination->binaries = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free);
    examination->problems = problems_new();
    return examination;
}

Toolkit *question_toolkit(const Question *question, GError **error)
{
    return question->cuda_root ? toolkit_open(question->cuda_root, error) : toolkit_find(error);
}

static const char *severity_name(Gravity gravity)
{
    return (const char *[]){"note", "warning", "error", "error"}[gravity];
}

static void add_line(GString *text, const char *label, const char *value)
{
    g_string_append_printf(text, "%-15s%s\n", label, value);
}

static char *describe_code(const DeviceCode *code)
{
    g_autofree char *architecture = device_code_architecture(code);
    if (code->kind == CODE_UNKNOWN)
        return g_strdup("in a form that ptxbisect cannot read");

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s, %u-bit", architecture, code->bits);
    if (code->kind == CODE_PTX)
        g_string_append_printf(text, ", PTX %u.%u", code->ptx_version / 100,
                               code->ptx_version % 100);
    if (*code->toolkit) {
        g_string_append_printf(text, ", toolkit %s", code->toolkit);
    } else if (code->kind == CODE_PTX) {
        g_autofree char *release = device_code_ptx_release(code);

        g_string_append_printf(text, ", for toolkit %s or later", release);
    }
    return g_string_free(text, FALSE);
}

/* Calls `visit` once for each kind of code; a library repeats them for every source file. */
static void for_each_distinct(const Binary *binary,
                              void (*visit)(const DeviceCode *code, const char *summary,
                                            void *data),
                              void *data)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < binary->codes->len; i++) {
        const DeviceCode *code = &g_array_index(binary->codes, DeviceCode, i);
        char *summary = describe_code(code);

        if (g_hash_table_add(seen, summary))
            visit(code, summary, data);
    }
}

static void add_code_line(const DeviceCode *code, const char *summary, void *text)
{
    g_autofree char *label = g_strconcat("  ", code_kind_name(code->kind), NULL);

    add_line(text, label, summary);
}

static void add_binary(GString *text, const Binary *binary)
{
    g_string_append_printf(text, "\n%s: %u-bit %s%s\n", binary->path, binary_bits(binary),
                           binary->kind, binary->codes->len > 0 ? "" : ", with no GPU code");
    for_each_distinct(binary, add_code_line, text);
}

char *examination_to_text(const Examination *examination)
{
    const Toolkit *toolkit = examination->toolkit;
    g_autoptr(json_t) facts = environment_to_json(examination->environment);
    g_autoptr(Words) rows = environment_rows(facts);
    g_autoptr(GString) text = g_string_new(NULL);
    bool all_well = true;

    if (toolkit)
        add_line(text, toolkit->nvcc ? "nvcc" : "ptxas",
                 toolkit->nvcc ? toolkit->nvcc : toolkit->ptxas);
    for (guint i = 0; i < rows->len; i += 2)
        add_line(text, words_at(rows, i), words_at(rows, i + 1));
    if (examination->environment->gpus->len == 0)
        add_line(text, "GPU", "none found");
    for (guint i = 0; i < examination->binaries->len; i++)
        add_binary(text, examination->binaries->pdata[i]);
    for (guint i = 0; i < examination->problems->len; i++) {
        const Problem *problem = examination->problems->pdata[i];

        g_string_append_printf(text, "\n%s: %s [%s]\n  cure: %s\n", severity_name(problem->gravity),
                               problem->cause, problem->id, problem->cure);
        all_well = all_well && problem->gravity == GRAVITY_NOTE;
    }
    if (all_well)
        g_string_append(text, "\nno problem found\n");
    return text_clean(text->str);
}

static void add_code_object(const DeviceCode *code, G_GNUC_UNUSED const char *summary, void *array)
{
    g_autofree char *architecture = device_code_architecture(code);
    g_autofree char *version =
        g_strdup_printf("%u.%u", code->ptx_version / 100, code->ptx_version % 100);

    json_array_append_new(
        array, json_pack("{ss ss si so so}", "kind", code_kind_name(code->kind), "architecture",
                         architecture, "bits", (int)code->bits, "ptx_version",
                         json_text(code->kind == CODE_PTX ? version : NULL), "toolkit",
                         json_text(*code->toolkit ? code->toolkit : NULL)));
}

static json_t *binary_to_json(const Binary *binary)
{
    g_autoptr(Words) architectures = binary_architectures(binary);
    g_autoptr(Words) toolkits = binary_toolkits(binary);
    json_t *codes = json_array();

    for_each_distinct(binary, add_code_object, codes);
    return json_pack("{so ss si so so so}", "file", json_text(binary->path), "kind", binary->kind,
                     "bits", (int)binary_bits(binary), "architectures", json_words(architectures),
                     "toolkits", json_words(toolkits), "code", codes);
}

json_t *examination_to_json(const Examination *examination)
{
    const Toolkit *toolkit = examination->toolkit;
    json_t *files = json_array(), *findings = json_array();

    for (guint i = 0; i < examination->binaries->len; i++)
        json_array_append_new(files, binary_to_json(examination->binaries->pdata[i]));
    for (guint i = 0; i < examination->problems->len; i++) {
        const Problem *problem = examination->problems->pdata[i];

        json_array_append_new(findings, json_pack("{ss ss ss ss}", "id", problem->id, "severity",
                                                  severity_name(problem->gravity), "message",
                                                  problem->cause, "cure", problem->cure));
    }
    return json_pack(
        "{si so so so so so}", "format", 1, "nvcc", json_text(toolkit ? toolkit->nvcc : NULL),
        "ptxas", json_text(toolkit ? toolkit->ptxas : NULL), "environment",
        environment_to_json(examination->environment), "files", files, "findings", findings);
}

void examination_free(Examination *examination)
{
    g_clear_pointer(&examination->toolkit, toolkit_free);
    g_clear_pointer(&examination->environment, environment_free);
    g_ptr_array_unref(examination->binaries);
    g_ptr_array_unref(examination->problems);
    g_free(examination);
}
