/* Writes the log's lines to standard error. */
#pragma once

#include "base/str.h"

struct event_base;

/*
 * From now on a reader that stalls cannot stall the server, and the lines of one turn of
 * the loop are written together.  Past 4 MiB of backlog, lines are dropped and counted.
 */
void log_output_attach(struct event_base *);

/* For reactor_free().  Gives the reader a moment to take what is left. */
void log_output_detach(void);

/* An urgent line does not wait for the end of the turn. */
void log_output_add(struct str line, bool is_urgent);
void log_output_flush(void);
