/* A value is a list of items, and nvcc pastes each into a shell command, where it may become
 * several words. So there are three levels: items, words, and the parts of a word like -Wp,a,b. */
#include "cuda/pass_through.h"

#include "cuda/quoting.h"
#include "sys/files.h"
#include "sys/text.h"

#include <string.h>

#define WHOLE(pattern) "\\A(?:" pattern ")\\z"

/* Of ptxas, tileiras, nvlink, nvprune and fatbinary. */
#define DEVICE_TOOL_OUTPUTS                                                                        \
    "--?(o|output-file|create|(embedded-)?fatbin|register-link-binaries|dot-file|dot|time|"        \
    "remarks-output-file)"

static const struct {
    const char *before_file; /* the next word names the file */
    const char *alone;
} writers[RECEIVER_COUNT] = {
    [RECEIVER_HOST] =
        {
            WHOLE("-o|--output|-M[FTQJ]|-aux-info|--?dump(base|base-ext|dir)|--?serialize-"
                  "diagnostics"),
            WHOLE("-o.+|--output=.*|-M(M?D?|[GP]|[FTQJ].+)|--(write-)?(user-)?dependencies|-aux-"
                  "info=.*|"
                  "--?save-(temps|stats).*|-gsplit-dwarf.*|--?coverage|-ftest-coverage|-time=.*|"
                  "-fprofile-note=.*|-fstack-usage|-fcallgraph-info.*|-fdump-.*|-fopt-info.*=.*|"
                  "-fsave-optimization-record.*|-foptimization-record-file=.*|-ftime-trace.*|"
                  "-fproc-stat-report=.*|-fcrash-diagnostics-dir=.*|-fdeps-.*|"
                  "-fdiagnostics-format=.*-file|-fdiagnostics-(add|set)-output=.*"),
        },
    [RECEIVER_PREPROCESSOR] = {WHOLE("-o|-MM?D|-M[FTQ]"), WHOLE("-o.+|-M(M?|[GP]|[FTQ].+)")},
    [RECEIVER_ASSEMBLER] = {WHOLE("-o|--MD"), WHOLE("-a[a-z]*=.*|--MD=.*")},
    [RECEIVER_LINKER] =
        {
            WHOLE("-o|--?(output|Map|dependency-file|out-implib|reproduce)"),
            WHOLE(
                "--?(output|Map|dependency-file|out-implib|reproduce|why-extract)=.*|--save-temps"),
        },
    [RECEIVER_FRONT_END] =
        {
            WHOLE("-[oLX]|--(list|xref|output|error_output|create_pch|pch_dir)|"
                  "--(gen_c|gen_device|stub|module_id)_file_name"),
            WHOLE("--pch|-[LX].+|--(list|xref|output|error_output|create_pch|pch_dir)=.*|"
                  "--(gen_c|gen_device|stub|module_id)_file_name=.*"),
        },
    [RECEIVER_DEVICE_TOOL] = {WHOLE(DEVICE_TOOL_OUTPUTS),
                              WHOLE(DEVICE_TOOL_OUTPUTS "=.*|--?emit-ptx(=.*)?")},
};

/* The names are those of nvcc's flags and of the host compiler's own. */
static const struct {
    const char *name;
    Receiver receiver;
} routes[] = {
    {"Xcompiler", RECEIVER_HOST},        {"Xlinker", RECEIVER_LINKER},
    {"Xcudafe", RECEIVER_FRONT_END},     {"Xcicc", RECEIVER_FRONT_END},
    {"Xptxas", RECEIVER_DEVICE_TOOL},    {"Xnvlink", RECEIVER_DEVICE_TOOL},
    {"Xtileiras", RECEIVER_DEVICE_TOOL}, {"Xnvprune", RECEIVER_DEVICE_TOOL},
    {"Xfatbin", RECEIVER_DEVICE_TOOL},   {"Xpreprocessor", RECEIVER_PREPROCESSOR},
    {"Xassembler", RECEIVER_ASSEMBLER},  {"Wp", RECEIVER_PREPROCESSOR},
    {"Wa", RECEIVER_ASSEMBLER},          {"Wl", RECEIVER_LINKER},
};

static bool find_receiver(const char *name, Receiver *receiver)
{
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        if (g_str_equal(routes[i].name, name)) {
            *receiver = routes[i].receiver;
            return true;
        }
    }
    return false;
}

static bool writes(PassThrough *state, Receiver receiver, const char *word)
{
    bool is_file = state->file_follows[receiver];

    state->file_follows[receiver] = !is_file && text_matches(word, writers[receiver].before_file);
    return is_file || state->file_follows[receiver] || text_matches(word, writers[receiver].alone);
}

/* The response files that `word` names, or NULL when it is an ordinary word. To a GNU tool, @name
 * is one when there is no such file. */
static Words *files_named(PassThrough *state, Receiver receiver, const char *word)
{
    if (receiver != RECEIVER_DEVICE_TOOL) {
        g_autofree char *path = word[0] == '@' && receiver != RECEIVER_FRONT_END
                                    ? path_absolute(word + 1, state->responses->directory)
                                    : NULL;

        return path && g_file_test(path, G_FILE_TEST_EXISTS) ? words_of(path, NULL) : NULL;
    }

    g_autofree char *names = state->options_file_follows
                                 ? g_strdup(word)
                                 : text_capture(word, WHOLE("(?:-optf|--options-file)=?(.*)"));
    state->options_file_follows = names && !*names;
    return names ? quoting_list_items(names, false) : NULL;
}

static void add_expanded(PassThrough *state, Receiver receiver, const Words *words, Words *all);

static void add_response_file(PassThrough *state, Receiver receiver, const char *name, Words *all)
{
    g_autofree char *text =
        state->error ? NULL : response_file_enter(state->responses, name, &state->error);

    if (!text)
        return;

    g_autoptr(Words) words = receiver == RECEIVER_DEVICE_TOOL ? quoting_response_words(text)
                                                              : quoting_words(text, "\"'");
    add_expanded(state, receiver, words, all);
    response_file_leave(state->responses);
}

static void add_expanded(PassThrough *state, Receiver receiver, const Words *words, Words *all)
{
    for (guint i = 0; i < words->len; i++) {
        g_autoptr(Words) files = files_named(state, receiver, words_at(words, i));

        if (!files)
            words_add(all, words_at(words, i));
        for (guint j = 0; files && j < files->len; j++)
            add_response_file(state, receiver, words_at(files, j), all);
    }
}

/* -Wp,-DA,-MD,file becomes -Wp,-DA. */
static char *filter_parts(PassThrough *state, const char *word)
{
    g_auto(GStrv) parts = g_strsplit(word, ",", -1);
    g_autoptr(Words) given = words_from_strv(parts + 1);
    g_autoptr(Words) all = words_new();
    g_autoptr(Words) kept = words_of(parts[0], NULL);
    Receiver receiver = RECEIVER_HOST;

    find_receiver(parts[0] + 1, &receiver);
    add_expanded(state, receiver, given, all);
    for (guint i = 0; i < all->len; i++)
        if (!writes(state, receiver, words_at(all, i)))
            words_add(kept, words_at(all, i));
    return kept->len > 1 ? words_join(kept, ",") : NULL;
}

/* The stages that read a controls file run in a scratch folder, as does the reproducer. */
static char *anchor_controls_file(PassThrough *state, const char *word)
{
    g_autofree char *option = state->controls_file_follows
                                  ? g_strdup("")
                                  : text_capture(word, "\\A(--?apply-controls=).");

    state->controls_file_follows = text_matches(word, WHOLE("--?apply-controls"));
    if (!option)
        return g_strdup(word);

    g_autofree char *path = path_absolute(word + strlen(option), state->responses->directory);
    return g_strconcat(option, path, NULL);
}

static char *filter_word(PassThrough *state, Receiver receiver, const char *word)
{
    if (writes(state, receiver, word))
        return NULL;
    if (receiver == RECEIVER_HOST && text_matches(word, "\\A-W[pal],"))
        return filter_parts(state, word);
    return anchor_controls_file(state, word);
}

Words *pass_through_words(const char *value)
{
    g_autoptr(Words) items = quoting_list_items(value, true);
    g_autofree char *text = words_join(items, " ");

    return quoting_words(text, "\"'");
}

static char *value_of_words(const Words *words)
{
    g_autoptr(Words) items = words_new();

    for (guint i = 0; i < words->len; i++) {
        g_autofree char *quoted = word_quote(words_at(words, i));
        g_ptr_array_add(items, quoting_list_item(quoted));
    }
    return words_join(items, ",");
}

static Words *filter_words(PassThrough *state, Receiver receiver, const Words *words)
{
    Words *kept = words_new();

    for (guint i = 0; i < words->len; i++) {
        const char *word = words_at(words, i);
        Receiver next;

        if (receiver == RECEIVER_HOST && g_str_has_prefix(word, "-X") && i + 1 < words->len &&
            find_receiver(word + 1, &next)) {
            if (!writes(state, next, words_at(words, ++i))) {
                words_add(kept, word);
                words_add(kept, words_at(words, i));
            }
            continue;
        }

        g_autofree char *rest = filter_word(state, receiver, word);
        if (rest)
            words_add(kept, rest);
    }
    return kept;
}

char *pass_through_filter(PassThrough *state, const char *name, const char *value)
{
    Receiver receiver;

    if (!find_receiver(name, &receiver))
        return g_strdup(value);

    g_autoptr(Words) words = pass_through_words(value);
    g_autoptr(Words) all = words_new();
    add_expanded(state, receiver, words, all);

    g_autoptr(Words) kept = filter_words(state, receiver, all);
    g_autofree char *before = value_of_words(words);
    g_autofree char *after = value_of_words(kept);

    if (g_str_equal(before, after))
        return g_strdup(value);
    return kept->len ? g_steal_pointer(&after) : NULL;
}

char *pass_through_filter_forwarded(PassThrough *state, const char *word)
{
    return filter_word(state, RECEIVER_HOST, word);
}
