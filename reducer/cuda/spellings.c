#include "reducer/cuda/spellings.h"

#include "reducer/edit.h"

/* As crt/host_defines.h has them for gcc. */
static const struct {
    const char *keyword, *attribute, *expansion;
} spellings[] = {
    {"__global__", "global", "__attribute__((global))"},
    {"__tile_global__", "tile_global", "__attribute__((tile_global))"},
    {"__tile__", "tile", "__attribute__((tile))"},
    {"__device__", "device", "__attribute__((device))"},
    {"__host__", "host", "__attribute__((host))"},
    {"__shared__", "shared", "__attribute__((shared))"},
    {"__constant__", "constant", "__attribute__((constant))"},
    {"__managed__", "managed", "__attribute__((managed))"},
    {"__grid_constant__", "grid_constant", "__attribute__((grid_constant))"},
    {"__forceinline__", "always_inline", "__inline__ __attribute__((always_inline))"},
};

const char *spelling_expanded(const Token *token)
{
    for (guint i = 0; token->kind == TOKEN_KEYWORD && i < G_N_ELEMENTS(spellings); i++)
        if (token_is(token, spellings[i].keyword))
            return spellings[i].expansion;
    return NULL;
}

const char *spelling_of_attribute(const Token *attribute)
{
    static const char *const keywords[][2] = {
        {"launch_bounds", "__launch_bounds__"},
        {"cluster_dims", "__cluster_dims__"},
        {"maxnreg", "__maxnreg__"},
        {"aligned", "__align__"},
    };

    if (!token_is(attribute, "__attribute__") || !token_is(attribute + 1, "(") ||
        !token_is(attribute + 2, "("))
        return NULL;
    for (guint i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (token_is(attribute + 3, keywords[i][0]) && token_is(attribute + 4, "("))
            return keywords[i][1];
    return NULL;
}

static const char *keyword_for(const Token *attribute)
{
    if (!token_is(attribute, "__attribute__") || !token_is(attribute + 1, "(") ||
        !token_is(attribute + 2, "(") || !attribute[3].name || !token_is(attribute + 4, ")") ||
        !token_is(attribute + 5, ")"))
        return NULL;
    for (guint i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (token_is(attribute + 3, spellings[i].attribute))
            return spellings[i].keyword;
    return NULL;
}

Source *spellings_restore(const Source *source)
{
    enum { ATTRIBUTE_TOKENS = 6 };
    GArray *tokens = g_array_sized_new(FALSE, FALSE, sizeof(Token), source->count + 2);

    for (guint i = 0; i < source->count; i++) {
        Token token = source->tokens[i];
        guint inlined = token_is(&token, "__inline__");
        const char *keyword = keyword_for(&source->tokens[i + inlined]);

        if (keyword && g_str_equal(keyword, "__forceinline__") == (bool)inlined) {
            token.text = g_intern_static_string(keyword);
            i += inlined + ATTRIBUTE_TOKENS - 1;
        }
        g_array_append_val(tokens, token);
    }
    return source_new(source->language, tokens, source->files);
}
