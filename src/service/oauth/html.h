/* The one way that text gets into a page. */
#pragma once

#include "base/buf.h"

/*
 * Add markup, which must be a constant.  Each %s or %.*s in it, the only conversions, stands for
 * text inside an element or a quoted attribute.  That text is escaped, and whatever could hide or
 * reorder its neighbours becomes U+FFFD.
 */
void html_add(struct buf *, const char *markup, ...) PRINTF_LIKE(2, 3);
