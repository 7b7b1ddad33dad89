/* The grammar of a compiler's arguments: which words are options, values and inputs. */
#pragma once

#include "cuda/stage.h"
#include "sys/error.h"
#include "sys/words.h"

typedef enum {
    ROLE_PHASE,         /* -c, -cubin, -ptx, -dc, -dlink */
    ROLE_ARCHITECTURE,  /* -arch, -code, -gencode */
    ROLE_PREPROCESSOR,  /* -I, -isystem, -D, -U, -include */
    ROLE_LANGUAGE,      /* -x */
    ROLE_HOST_COMPILER, /* -ccbin, made absolute where it names a path */
    ROLE_HOST_FLAGS,    /* -Xcompiler, and what is forwarded to the host compiler */
    ROLE_LINKER,        /* -l, -L, -Xlinker */
    ROLE_OTHER,
} FlagRole;

typedef struct {
    char *name;  /* the short spelling without its dash ("arch", "Xptxas"); an unknown one whole */
    char *value; /* NULL when it takes none */
    FlagRole role;
    Words *words; /* how to write it: one word, or two */
} Flag;

/* The items of a list value. nvcc splits it at commas that are not escaped or quoted. */
Words *flag_items(const Flag *flag);

/* Whether its items are headers, or folders of them. */
bool flag_names_headers(const Flag *flag);

/* Arguments, told apart. */
typedef struct {
    GPtrArray *flags; /* of Flag */
    Words *inputs;
} FlagList;

/* Reads response files, from `directory`, and leaves out what writes a file. Inputs are not looked
 * at. An unknown option is kept, for the compiler to judge. */
FlagList *flag_list_parse(Tool tool, const Words *arguments, const char *directory, GError **error);

void flag_list_free(FlagList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlagList, flag_list_free)

/* The last in `flags` of that name, or NULL. */
const Flag *flags_find(const GPtrArray *flags, const char *name);

/* As words, less those whose role is in `without`: 0, or ROLES(a) | ROLES(b). */
#define ROLES(role) (1U << (role))
Words *flags_words(const GPtrArray *flags, guint without);

/* An array that frees its elements. */
GPtrArray *flags_copy(const GPtrArray *flags);

/* Stands for arguments that flag_list_parse refused: one flag that the compiler refuses too. */
GPtrArray *flags_refused(void);
