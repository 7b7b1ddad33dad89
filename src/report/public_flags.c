#include "report/public_flags.h"

#include "cuda/flag_table.h"
#include "cuda/quoting.h"
#include "report/replay.h"
#include "sys/text.h"

#include <string.h>

/* A value that is missing here costs a compile to see whether the failure needs it, and no more. */
static const char public_value[] =
    "\\A(?:\\d{1,6}|true|false|on|off|none|all|all-major|native|min|mid|max|cu|c\\+\\+\\d*|"
    "c[agsv]|w[bt]|lu|legacy|per-thread|null|static|shared|memcheck|all-warnings|/dev/null|"
    "(?:(?:arch=|code=|[][,\"])*(?:sm|compute|lto)_\\d+[af]?[]\"]*)+)\\z";

/* One flag, or one item of a flag's list. */
typedef struct {
    Words *words;
    char *text; /* the item, or else the value, or else the flag */
    bool is_public, is_macro, is_place, is_path;
} Piece;

static void piece_free(void *data)
{
    Piece *piece = data;

    g_ptr_array_unref(piece->words);
    g_free(piece->text);
    g_free(piece);
}

static bool is_public_word(Tool tool, const char *word)
{
    const char *value;

    if (flag_table_find(tool, word, &value))
        return !value || text_matches(value, public_value);
    return text_matches(word, public_value);
}

static bool is_public_item(const Flag *flag, const char *item)
{
    if (flag->role == ROLE_PREPROCESSOR)
        return text_matches(item, "\\A__CUDA_[A-Z0-9_]+__\\z");
    if (g_str_equal(flag->name, "Xptxas"))
        return is_public_word(TOOL_PTXAS, item);
    return text_matches(item, "\\A-(O[0-3s]?|g|w|Wall|Wextra|Werror|fPIC|fopenmp|pthread)\\z");
}

static Piece *add_piece(GPtrArray *pieces, const Flag *flag, Words *words, const char *text)
{
    Piece *piece = g_new0(Piece, 1);

    piece->words = words;
    piece->text = g_strdup(text);
    piece->is_place = flag_names_headers(flag) || flag->role == ROLE_HOST_COMPILER;
    piece->is_path =
        flag_names_headers(flag) || (strchr(text, '/') && !g_str_equal(text, "/dev/null"));
    g_ptr_array_add(pieces, piece);
    return piece;
}

static void add_pieces(GPtrArray *pieces, Tool tool, const Flag *flag)
{
    bool is_macro = flag->role == ROLE_PREPROCESSOR && !flag_names_headers(flag);
    bool is_list = flag->value && tool == TOOL_NVCC && (is_macro || flag->name[0] == 'X');
    const char *value;

    if (!is_list) {
        const char *text = flag->value ? flag->value : words_at(flag->words, 0);
        Piece *piece = add_piece(pieces, flag, words_copy(flag->words), text);

        piece->is_macro = is_macro;
        piece->is_public = flag_table_find(tool, words_at(flag->words, 0), &value) &&
                           flag->role != ROLE_PREPROCESSOR && flag->role != ROLE_LINKER &&
                           (!flag->value || text_matches(flag->value, public_value));
        return;
    }

    g_autoptr(Words) items = quoting_split(flag->value, is_macro ? "," : ", ", "\"'");
    for (guint i = 0; i < items->len; i++) {
        Words *words = words_new();

        words_addf(words, "-%s%s%s", flag->name, is_macro ? "" : "=", words_at(items, i));

        Piece *piece = add_piece(pieces, flag, words, words_at(items, i));
        piece->is_macro = is_macro;
        piece->is_public = is_public_item(flag, words_at(items, i));
    }
}

static GPtrArray *pieces_of(Tool tool, const FlagList *list)
{
    GPtrArray *pieces = g_ptr_array_new_with_free_func(piece_free);

    for (guint i = 0; list && i < list->flags->len; i++)
        add_pieces(pieces, tool, list->flags->pdata[i]);
    return pieces;
}

static Tool tool_of(const json_t *entry)
{
    return fact_is(entry, "tool", "ptxas")   ? TOOL_PTXAS
           : fact_is(entry, "tool", "nvrtc") ? TOOL_NVRTC
                                             : TOOL_NVCC;
}

/* nvcc may be given PTX, and then the reproducer's tool is not the command's. */
static Tool tool_of_command(const Report *report)
{
    const char *program =
        json_string_value(json_array_get(fact(report->facts, "command.words"), 0));

    if (g_strcmp0(program, fact_text(report->facts, "command.tools.nvcc")) == 0)
        return TOOL_NVCC;
    return tool_of(fact(report->facts, "repro"));
}

FlagList *report_command_flags(const Report *report)
{
    g_autoptr(Words) words = fact_words(report->facts, "command.words");

    if (!words->len)
        return NULL;
    g_ptr_array_remove_index(words, 0);
    return flag_list_parse(tool_of_command(report), words, "/", NULL);
}

Words *report_private_flag_texts(const Report *report)
{
    g_autoptr(FlagList) list = report_command_flags(report);
    g_autoptr(GPtrArray) pieces = pieces_of(tool_of_command(report), list);
    Words *texts = words_new();

    for (guint i = 0; i < pieces->len; i++) {
        const Piece *piece = pieces->pdata[i];

        if (!piece->is_public)
            words_add_unique(texts, piece->text);
    }
    return texts;
}

static GPtrArray *pieces_of_entry(const json_t *entry)
{
    g_autoptr(Words) args = fact_words(entry, "args");
    g_autoptr(FlagList) list = flag_list_parse(tool_of(entry), args, "/", NULL);

    return pieces_of(tool_of(entry), list);
}

/* The first comment is written anew, since it may hold the old flags in another spelling. */
static void set_flags(Report *report, json_t *entry, const GPtrArray *pieces)
{
    const char *file = fact_text(entry, "file"), *text = report_file(report, file);
    bool is_nvrtc = tool_of(entry) == TOOL_NVRTC;
    g_autoptr(Words) args = words_new();

    for (guint i = 0; i < pieces->len; i++) {
        const Piece *piece = pieces->pdata[i];

        if (is_nvrtc)
            g_ptr_array_add(args, words_join(piece->words, "="));
        else
            words_extend(args, piece->words);
    }
    json_object_set_new(entry, "args", json_words(args));

    g_autoptr(Words) command = entry_command(entry);
    g_autofree char *line = words_quote(command);
    g_autofree char *ascii = text_replace(line, "[^ -~]", "?");
    g_autofree char *old = text_capture(text, "\\A(//.*\\n|)");
    g_autofree char *whole =
        g_strdup_printf("// %s%s\n%s", is_nvrtc ? "ptxbisect --" : "", ascii, text + strlen(old));
    report_add_file(report, file, whole);
}

static bool is_dropped(const Piece *piece, FlagDrop which)
{
    if (which == DROP_PATHS)
        return piece->is_path;
    return !piece->is_public && (which == DROP_PRIVATE || !piece->is_place);
}

void report_drop_flags(Report *report, const char *key, FlagDrop which)
{
    json_t *entry = fact(report->facts, key);
    g_autoptr(GPtrArray) pieces = pieces_of_entry(entry);
    guint count = pieces->len;

    for (guint i = count; i-- > 0;)
        if (is_dropped(pieces->pdata[i], which))
            g_ptr_array_remove_index(pieces, i);
    if (pieces->len == count)
        return;
    set_flags(report, entry, pieces);
    if (which == DROP_PATHS)
        json_object_set_new(entry, "paths_dropped", json_true());
}

/* If so, they become the reproducer's flags. */
static bool fails_with(Report *report, const char *key, const GPtrArray *pieces,
                       const Toolkit *toolkit)
{
    g_autoptr(Report) candidate = report_copy(report);

    set_flags(candidate, fact(candidate->facts, key), pieces);

    g_autoptr(Replay) replay = report_replay(candidate, key, toolkit, NULL);
    if (!replay || replay->verdict != VERDICT_SAME)
        return false;
    set_flags(report, fact(report->facts, key), pieces);
    return true;
}

static GPtrArray *all_but(const GPtrArray *pieces, guint index)
{
    GPtrArray *others = g_ptr_array_new();

    for (guint i = 0; i < pieces->len; i++)
        if (i != index)
            g_ptr_array_add(others, pieces->pdata[i]);
    return others;
}

/* Returns whether the piece is gone. A macro that stays may lose its value. */
static bool try_dropping(Report *report, const char *key, GPtrArray *pieces, guint index,
                         const Toolkit *toolkit)
{
    Piece *piece = pieces->pdata[index];
    g_autoptr(GPtrArray) others = all_but(pieces, index);

    if (fails_with(report, key, others, toolkit)) {
        g_ptr_array_remove_index(pieces, index);
        return true;
    }
    if (!piece->is_macro || !strchr(piece->text, '='))
        return false;

    g_autoptr(Words) bare = words_new();
    words_addf(bare, "-D%.*s", (int)strcspn(piece->text, "="), piece->text);
    g_ptr_array_insert(others, (gint)index, &(Piece){bare});
    if (fails_with(report, key, others, toolkit)) {
        g_ptr_array_unref(piece->words);
        piece->words = g_steal_pointer(&bare);
    }
    return false;
}

void report_drop_unneeded_flags(Report *report, const Toolkit *toolkit, Words *needed)
{
    for (const char *const *key = reproducer_keys; *key; key++) {
        g_autoptr(GPtrArray) pieces = pieces_of_entry(fact(report->facts, *key));

        for (guint i = pieces->len; i-- > 0;) {
            const Piece *piece = pieces->pdata[i];

            if (piece->is_public || try_dropping(report, *key, pieces, i, toolkit))
                continue;

            g_autofree char *text = words_quote(piece->words);
            words_add_unique(needed, text);
        }
    }
}
