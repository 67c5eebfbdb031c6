/* The part of the configuration reader that makes values of text.  Private to it. */
#pragma once

#include "base/config.h"

/* All that follows an equals sign. */
struct config_text {
	struct str text;
	bool is_variable; /* and so has no comment */
};

/*
 * Returns NULL, or else the rest of a sentence about the setting.  `folder' is empty, or ends in a
 * slash.  A secret file's path is left in `*file_read'.
 */
const char *config_store(struct arena *, const struct config_row *, struct config_text,
    const char *folder, void *field, const char **file_read);
