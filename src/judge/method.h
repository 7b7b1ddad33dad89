/* How a program is tried: see judge/methods.def. */
#pragma once

#include "judge/failure.h"
#include "judge/program.h"

struct Method {
    bool (*suits)(const Criteria *criteria);
    /* Tries it once, and is never NULL. OUTCOME_COMPILES says that the failure is not there. */
    Outcome *(*run)(const Failure *failure, const Program *program, const CompileOptions *options);
    /* For a method that does not run the program's command: what its failure is called, and its
     * stage. Such a failure cannot be replayed step by step, or tried under other flags or
     * toolkits. NULL otherwise. */
    const char *finding;
    Stage stage;
};

#define METHOD(name) extern const Method name##_method;
#include "judge/methods.def"

const Method *method_for(const Criteria *criteria);

static inline bool failure_is_the_commands(const Failure *failure)
{
    return !failure->method->finding;
}
