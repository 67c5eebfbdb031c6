#pragma once

#include "base/arena.h"

enum base64_form {
	BASE64_PADDED, /* + and /, padded with = */
	BASE64_URL, /* - and _, unpadded */
};

/* A NUL follows the text. */
struct str base64_encode(struct arena *, struct str bytes, enum base64_form);

/* Text that cannot be guessed, of letters, digits, - and _. */
struct str base64_random(struct arena *, size_t byte_count);

/* The SHA-256 in BASE64_URL.  A random secret needs no salt and no slower hash. */
struct str base64_sha256(struct arena *, struct str bytes);

/* Accepts only the text that base64_encode() would give, so that equal bytes mean equal text. */
bool base64_decode(struct arena *, struct str text, enum base64_form, struct str *bytes);
