/* The checks of [server] that concern its socket. */
#pragma once

#include "cli/settings.h"

/* Fills in the rest of `http', and the audience if none is set. */
void settings_settle_socket(struct arena *, struct config *, struct settings *);
