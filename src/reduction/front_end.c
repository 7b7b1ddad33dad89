/* The answers are lines of "KIND START END TEXT", with byte offsets into the text that we print.
 * KIND is a FactKind, or -1 for an error. Where END is 0, START is the id of a token. */
#include "reduction/front_end.h"

#include "cuda/clang_arguments.h"
#include "reducer/print.h"
#include "sys/files.h"
#include "sys/process.h"
#include "sys/resident.h"
#include "sys/scratch.h"
#include "sys/text.h"
#include "sys/watchdog.h"

#define MEMORY_LIMIT_MB 800
#define LEAST_SECONDS 5
#define TOKENS_PER_SECOND 20000
#define FILE_LIMITS {300, 6144}
/* Beyond this libclang takes longer, and more memory, than its answers can save. */
#define TOKEN_LIMIT 3000000

typedef struct {
    int kind;
    Span span;
    guint32 id; /* in place of an empty span */
    const char *text;
} Answer;

struct FrontEnd {
    Words *argv;
    GAsyncQueue *idle;    /* of Resident: as many as were ever asked at once */
    Scratch *precompiled; /* what libclang keeps from one file for the next; may be NULL */
    gint busy_ms, dropouts;
};

FrontEnd *front_end_new(const char *standard)
{
    g_autofree char *program = path_of_program("ptxbisect-clang");
    FrontEnd *front_end = g_new(FrontEnd, 1);

    *front_end =
        (FrontEnd){words_of(program, "candidates", standard, NULL),
                   g_async_queue_new_full((GDestroyNotify)resident_free), scratch_new(NULL)};
    return front_end;
}

void front_end_free(FrontEnd *front_end)
{
    g_ptr_array_unref(front_end->argv);
    g_async_queue_unref(front_end->idle);
    g_clear_pointer(&front_end->precompiled, scratch_free);
    g_free(front_end);
}

static void count_answer(FrontEnd *front_end, const char *subject, gint64 began, bool has_answered,
                         const gint *cancel)
{
    gint ms = (gint)((g_get_monotonic_time() - began + 500) / 1000);

    g_atomic_int_add(&front_end->busy_ms, ms);
    if (!has_answered && !interrupt_pending() && !(cancel && g_atomic_int_get(cancel)))
        g_atomic_int_inc(&front_end->dropouts);
    g_debug("libclang %s %s in %.3f s", has_answered ? "gives" : "gives no", subject, ms / 1000.0);
}

static char *ask(FrontEnd *front_end, const char *subject, const Printed *printed,
                 const gint *cancel)
{
    g_autofree char *question =
        g_strdup_printf("%s %u\n%s", subject,
                        LEAST_SECONDS + printed->offsets->len / TOKENS_PER_SECOND, printed->text);
    gint64 began = g_get_monotonic_time();
    Resident *resident = g_async_queue_try_pop(front_end->idle);

    resident = resident ? resident : resident_start(front_end->argv, MEMORY_LIMIT_MB);

    char *answers = resident ? resident_ask(resident, question, cancel) : NULL;
    if (answers)
        g_async_queue_push(front_end->idle, resident);
    else if (resident)
        resident_free(resident);
    count_answer(front_end, subject, began, answers != NULL, cancel);
    return answers;
}

double front_end_busy_seconds(const FrontEnd *front_end)
{
    return g_atomic_int_get(&front_end->busy_ms) / 1000.0;
}

guint front_end_dropouts(const FrontEnd *front_end)
{
    return g_atomic_int_get(&front_end->dropouts);
}

/* The first token that starts at or after the offset. */
static guint token_from(const Printed *printed, guint64 offset)
{
    guint low = 0, high = printed->offsets->len;

    while (low < high) {
        guint middle = (low + high) / 2;

        if (g_array_index(printed->offsets, guint, middle) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Cuts the next line out of `*rest`. */
static bool next_answer(char **rest, const Printed *printed, Answer *answer)
{
    char *at = *rest, *end = strchr(at, '\n');

    if (!end)
        return false;
    *end = '\0';
    *rest = end + 1;
    answer->kind = (int)g_ascii_strtoll(at, &at, 10);

    guint64 from = g_ascii_strtoull(at, &at, 10), to = g_ascii_strtoull(at, &at, 10);
    answer->span = (Span){token_from(printed, from), token_from(printed, to)};
    answer->id = to == 0 ? from : 0;
    answer->text = at + (*at == ' ');
    return true;
}

static void add_fact(Facts *facts, const Source *source, const Printed *printed, Answer answer)
{
    g_autofree char *id = NULL;

    if (answer.kind == FACT_CALLEE) {
        guint callee = token_from(printed, g_ascii_strtoull(answer.text, NULL, 10));

        answer.text = id = g_strdup_printf("%u", source->tokens[callee].id);
    }
    if (answer.id)
        facts_add_by_id(facts, answer.kind, answer.id, answer.text);
    else if (answer.kind >= 0 && !span_is_empty(answer.span))
        facts_add(facts, answer.kind, source, answer.span, answer.text);
}

Facts *front_end_describe(FrontEnd *front_end, const Source *source, const gint *cancel)
{
    if (source->count > TOKEN_LIMIT)
        return NULL;

    g_autoptr(Printed) printed = source_print(source, PRINT_FOR_CLANG);
    g_autofree char *answers = ask(front_end, "facts", printed, cancel);
    Facts *facts = answers ? facts_new() : NULL;
    Answer answer;

    for (char *rest = answers; rest && next_answer(&rest, printed, &answer);)
        add_fact(facts, source, printed, answer);
    return facts;
}

Words *front_end_objections(FrontEnd *front_end, const Source *source, bool instantiates)
{
    g_autoptr(Printed) printed =
        source_print(source, instantiates ? PRINT_INSTANTIATED : PRINT_FOR_CLANG);
    g_autofree char *answers = ask(front_end, "objections", printed, NULL);
    Words *objections = answers ? words_new() : NULL;
    Answer answer;

    for (char *rest = answers; rest && next_answer(&rest, printed, &answer);) {
        const Token *token = &source->tokens[answer.span.start];
        g_autofree char *wording = text_replace(answer.text, "'[^']*'|\\(aka .*?\\)|\\d+", "");

        /* With its origin, so that one objection does not excuse others of the same kind. */
        if (token->zone != ZONE_PRELUDE)
            words_addf(objections, "%u:%u %s", token->file, token->line, wording);
    }
    return objections;
}

char **front_end_read_file(FrontEnd *front_end, const char *request, const Invocation *invocation,
                           const char *path)
{
    InputKind kind = input_kind(invocation, path);
    g_autoptr(Scratch) scratch =
        front_end->precompiled && kind != INPUT_NONE ? scratch_new(NULL) : NULL;

    if (!scratch)
        return NULL;

    gint64 began = g_get_monotonic_time();
    g_autofree char *answer_path = scratch_file(scratch, "answer"), *answer = NULL;
    g_autoptr(Words) arguments = clang_arguments(invocation, kind);
    g_autoptr(Words) argv =
        words_of(words_at(front_end->argv, 0), request, path, front_end->precompiled->path, NULL);
    words_extend(argv, arguments);

    g_autoptr(Process) process = process_run(
        &(Command){argv, invocation->directory, invocation->environment, answer_path, FILE_LIMITS});
    if (process_succeeded(process))
        g_file_get_contents(answer_path, &answer, NULL, NULL);
    count_answer(front_end, request, began, answer != NULL, NULL);
    return answer ? g_strsplit(g_strchomp(answer), "\n", -1) : NULL;
}
