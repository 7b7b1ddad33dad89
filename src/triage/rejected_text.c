#include "triage/rejected_text.h"

#include "sys/files.h"

#include <string.h>

static bool reads_source(Stage stage)
{
    return stage == STAGE_PREPROCESS || stage == STAGE_CUDAFE || stage == STAGE_CICC ||
           stage == STAGE_HOST || stage == STAGE_NVRTC;
}

/* `step` is the preprocessor, or the host compiler on a file without device code. The text goes to
 * standard output, since a preprocessor that fails deletes the file that -o names. */
static char *preprocess(const RejectedText *rejected, const Step *step)
{
    const Plan *plan = rejected->plan;
    g_autofree char *path = scratch_file(plan->scratch, "with-macros.ii");
    g_autoptr(Words) argv = words_new();
    char *text = NULL;

    for (guint i = 0; i < step->argv->len; i++) {
        const char *word = words_at(step->argv, i);

        if (g_str_equal(word, "-o"))
            i++;
        else
            words_add(argv, g_str_equal(word, "-c") ? "-E" : word);
    }
    words_add(argv, "-dD");
    process_free(process_run(&(Command){argv, plan->directory, plan->environment, path,
                                        rejected->workspace->options->compile.limits}));
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static char *text_before(const RejectedText *rejected, const Step *step)
{
    while (plan_producer(rejected->plan, step))
        step = plan_producer(rejected->plan, step);
    if (!step->input)
        return NULL;
    if (step->stage == STAGE_PREPROCESS || step->stage == STAGE_HOST)
        return preprocess(rejected, step);
    return file_read_text(step->input, NULL);
}

/* Of the first input that reads the file. An error in code that nvcc generates is in none. */
static char *find_text(const RejectedText *rejected)
{
    const Outcome *failure = rejected->failure;
    g_autofree char *name = g_path_get_basename(rejected->path);
    g_autofree char *in_marker = g_strconcat(name, "\"", NULL);

    for (guint i = 0; i < rejected->plan->steps->len; i++) {
        const Step *step = rejected->plan->steps->pdata[i];
        bool may_have_failed = step->stage == failure->stage &&
                               g_strcmp0(step->architecture, failure->architecture) == 0;
        g_autofree char *text = may_have_failed ? text_before(rejected, step) : NULL;

        if (text && strstr(text, in_marker))
            return g_steal_pointer(&text);
    }
    return NULL;
}

RejectedText *rejected_text_new(const Workspace *workspace)
{
    const Invocation *invocation = workspace->reduction->invocation;
    const Outcome *failure = workspace->reduction->failure;

    if (failure->kind != OUTCOME_REJECT || !reads_source(failure->stage) || !failure->file ||
        failure->errors->len == 0)
        return NULL;

    g_autoptr(RejectedText) rejected = g_new(RejectedText, 1);
    *rejected = (RejectedText){workspace, invocation, failure,
                               path_absolute(failure->file, invocation->directory),
                               plan_new(invocation, NULL)};
    if (rejected->plan && failure->stage != STAGE_NVRTC)
        rejected->text = find_text(rejected);
    return rejected->text || (rejected->plan && failure->stage == STAGE_NVRTC)
               ? g_steal_pointer(&rejected)
               : NULL;
}

bool rejected_text_is_in(const RejectedText *rejected, const char *file)
{
    g_autofree char *path = file ? path_absolute(file, rejected->invocation->directory) : NULL;

    return g_strcmp0(path, rejected->path) == 0;
}

void rejected_text_free(RejectedText *rejected)
{
    g_clear_pointer(&rejected->plan, plan_free);
    g_free(rejected->text);
    g_free(rejected->path);
    g_free(rejected);
}
