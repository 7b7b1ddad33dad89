/* The usual method: the program's own command. */
#include "judge/method.h"

static bool suits(G_GNUC_UNUSED const Criteria *criteria)
{
    return true;
}

static Outcome *run(G_GNUC_UNUSED const Failure *failure, const Program *program,
                    const CompileOptions *options)
{
    return program_compile(program, options);
}

const Method compile_method = {suits, run};
