/* Build logs, and the compilers' own messages. */
#include "intake/log.h"

#include "cuda/diagnostic.h"
#include "sys/text.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_of_input(data, size);
    g_autofree char *clean = text_clean(text);
    g_autoptr(BuildLog) log = build_log_parse(text);
    g_autoptr(GPtrArray) errors = diagnostic_errors(clean);
    g_autoptr(Words) names = words_new();

    g_assert(g_utf8_validate(clean, -1, NULL));
    g_assert(log->failure_at <= log->commands->len);
    for (guint i = 0; i < errors->len; i++) {
        g_free(diagnostic_signature(errors->pdata[i]));
        diagnostic_add_names(errors->pdata[i], names);
    }
    return 0;
}
