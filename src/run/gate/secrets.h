/* What is known to be private, whatever holds it: who the user is, where they work, and the values
 * of their flags. */
#pragma once

#include "report/report.h"

typedef struct Secrets Secrets;

Secrets *secrets_of(const Report *report);
void secrets_free(Secrets *secrets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Secrets, secrets_free)

/* Whether it holds the home folder, the command's folder, or the name of the user or the host. */
bool secrets_tell_who(const Secrets *secrets, const char *text);

/* `text` without those. */
char *secrets_mask(const Secrets *secrets, const char *text);

/* Whether `text` holds a private flag of the user's command, or a word of a macro's value. */
bool secrets_hold_flag(const Secrets *secrets, const char *text);

/* Whether this identifier comes from the value of a macro of that command. */
bool secrets_hold_macro_value(const Secrets *secrets, const char *name);
