/* Options that nvcc hands on to another program, some of which make that program write a file.
 * That program's own response files are folded in, since they may hold such options too. */
#pragma once

#include "cuda/response_file.h"
#include "sys/words.h"

typedef enum {
    RECEIVER_HOST,
    RECEIVER_PREPROCESSOR,
    RECEIVER_ASSEMBLER,
    RECEIVER_LINKER,
    RECEIVER_FRONT_END,
    RECEIVER_DEVICE_TOOL,
    RECEIVER_COUNT,
} Receiver;

/* An option and its file may come in separate flags: -Xcompiler -MF -Xcompiler f */
typedef struct {
    ResponseFiles *responses;
    GError *error; /* of the first response file that cannot be read; the caller's to take */
    bool file_follows[RECEIVER_COUNT];
    bool options_file_follows, controls_file_follows;
} PassThrough;

/* The value of the flag `name` ("Xcompiler"), less what writes a file, and with the path of a
 * controls file made absolute; NULL when nothing is left.
 * A value with nothing to change, or of a flag that hands nothing on, is returned as it is. */
char *pass_through_filter(PassThrough *state, const char *name, const char *value);

/* The same for an option that nvcc does not know and forwards to the host compiler. */
char *pass_through_filter_forwarded(PassThrough *state, const char *word);

/* The words that the other program gets for such a value. */
Words *pass_through_words(const char *value);
