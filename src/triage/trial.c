/* What a compile under another setting or toolkit says of the failure. */
#include "triage/steps.h"

#include "sys/text.h"
#include "triage/repeat.h"

/* The setting or toolkit lacks something that the code needs, so the bug was never in reach. */
#define UNSUPPORTED                                                                                \
    "requires (\\.target|PTX ISA)|not supported (on|for) \\.target|Unsupported "                   \
    "\\.(version|target)|"                                                                         \
    "is not defined for option|Unknown option|unsupported (GNU|clang) version|"                    \
    "SM version specified by \\.target is higher|cannot be compiled for architecture|"             \
    "does not support \\.target"

const char *trial_result_name(TrialResult result)
{
    static const char *const names[] = {"compiles", "same", "different", "unsupported"};

    return names[result];
}

TrialResult trial_result(const Outcome *failure, const Outcome *seen)
{
    switch (outcome_verdict_across_toolkits(failure, seen)) {
    case VERDICT_SAME:
        return TRIAL_SAME;
    case VERDICT_GONE:
        return TRIAL_COMPILES;
    case VERDICT_OTHER:
        return text_matches(seen->message, UNSUPPORTED) ? TRIAL_UNSUPPORTED : TRIAL_DIFFERENT;
    default:
        return TRIAL_UNSUPPORTED;
    }
}

bool trials_have(const GPtrArray *trials, TrialResult result)
{
    for (guint i = 0; i < trials->len; i++)
        if (((const Trial *)trials->pdata[i])->result == result)
            return true;
    return false;
}

bool trial_compiles(const GPtrArray *trials, const char *setting)
{
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];

        if (g_str_equal(trial->setting, setting))
            return trial->result == TRIAL_COMPILES;
    }
    return false;
}

typedef struct {
    const Reproducer *reproducer;
    const CompileOptions *options;
} Try;

static Outcome *compile_once(const void *data, GError **error)
{
    const Try *try = data;

    return reproducer_compile(try->reproducer, NULL, try->options, error);
}

Outcome *reproducer_try(const Reduction *reduction, const Invocation *invocation,
                        const CompileOptions *options)
{
    Reproducer changed = *reduction->repro;

    changed.invocation = (Invocation *)invocation;
    return compile_repeatedly(reduction, compile_once, &(Try){&changed, options});
}
