/* The PTX lexer, parser, passes, sweep and printer. */
#include "tests/fuzz/passes.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_of_input(data, size);
    g_autoptr(Source) source = source_lex(LANGUAGE_PTX, text, "fuzz.ptx");

    run_passes(source, &ptx_grammar, g_str_hash(text));
    return 0;
}
