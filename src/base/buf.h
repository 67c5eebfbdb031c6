/* Text that grows, in an arena.  Start one with `struct buf out = { .arena = arena }'. */
#pragma once

#include "base/arena.h"

struct buf {
	struct arena *arena;
	char *data;
	size_t len;
	size_t room;
};

void buf_add(struct buf *, struct str);
void buf_puts(struct buf *, const char *);
void buf_putc(struct buf *, char);
void buf_printf(struct buf *, const char *format, ...) PRINTF_LIKE(2, 3);

/* Add an item to a list: buf_printf(), after `separator' unless it is still empty. */
void buf_join(struct buf *, const char *separator, const char *format, ...) PRINTF_LIKE(3, 4);

/* What it holds so far, followed by a NUL. */
struct str buf_str(const struct buf *);
