#include "cuda/problem.h"

#include "sys/text.h"

#define ID_AT_END " \\[([a-z0-9-]+)\\]\\z"

Problem *problem_new(const char *id, Gravity gravity, const char *cure, const char *cause, ...)
{
    Problem *problem = g_new(Problem, 1);
    va_list arguments;

    va_start(arguments, cause);
    g_autofree char *text = g_strdup_vprintf(cause, arguments);
    va_end(arguments);
    *problem = (Problem){id, gravity, text_clean(text), text_clean(cure)};
    return problem;
}

Problem *problem_of_error(const char *id, const GError *error)
{
    g_autofree char *own_id = text_capture(error->message, ID_AT_END);
    g_autofree char *message = text_replace(error->message, ID_AT_END, "");
    g_auto(GStrv) halves = g_strsplit(message, "; ", 2);

    return problem_new(own_id ? g_intern_string(own_id) : id,
                       error->code == ERROR_INPUT ? GRAVITY_INPUT : GRAVITY_MACHINE,
                       halves[1] ? halves[1] : "mend that first", "%s", halves[0]);
}

bool problem_absent(const Problem *problem, GError **error)
{
    return !problem ||
           error_set(error, problem->gravity == GRAVITY_INPUT ? ERROR_INPUT : ERROR_MACHINE,
                     "%s; %s [%s]", problem->cause, problem->cure, problem->id);
}

void problem_free(Problem *problem)
{
    g_free(problem->cause);
    g_free(problem->cure);
    g_free(problem);
}

Problems *problems_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)problem_free);
}

void problems_add(Problems *problems, Problem *problem)
{
    if (problem)
        g_ptr_array_add(problems, problem);
}
