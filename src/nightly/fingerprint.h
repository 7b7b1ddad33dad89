/* Says whether a compile would see anything that it did not see before. The answer rests on
 * contents, never on times, and paths count from the corpus: a fresh checkout is unchanged. */
#pragma once

#include "cuda/invocation.h"
#include "nightly/corpus.h"

/* Remembers each file's digest for the night. Any thread may use it. */
typedef struct Fingerprints Fingerprints;

/* `version` is ours: another release may read an outcome differently. */
Fingerprints *fingerprints_new(const Corpus *corpus, const char *version);

/* One build of the compilers. */
char *fingerprint_toolkit(Fingerprints *prints, const Toolkit *toolkit);

/* What is asked for: the toolkit, host compiler, environment, command and limits. */
char *fingerprint_command(Fingerprints *prints, const Invocation *invocation, Limits limits);

/* What is read: the inputs, `headers`, and any file that would now be found in place of one, or
 * that __has_include asks about. */
char *fingerprint_contents(Fingerprints *prints, const Invocation *invocation,
                           const char *headers_id, const Words *headers);

/* Whether one of `paths` was written since `prints` was made. If so, a compile and the file's
 * digest may have seen different text. */
bool fingerprints_outdated(const Fingerprints *prints, const Words *paths);

/* 128 bits, in hexadecimal. */
char *digest_of_words(const Words *words);

void fingerprints_free(Fingerprints *prints);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fingerprints, fingerprints_free)
