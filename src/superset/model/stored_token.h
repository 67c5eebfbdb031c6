/*
 * The tokens that facetd issues itself, and keeps in its own schema.
 *
 * Whose a token is never changes, so that is looked up once and remembered.  Whether it still
 * holds is read in each call's own snapshot, through the metadata cache.
 */
#pragma once

#include "superset/store/own_schema.h"

#define STORED_TOKEN_PREFIX "facetd_at_"

struct stored_tokens;

/* `resource' is borrowed.  Tokens that were issued for another are refused. */
struct stored_tokens *stored_tokens_new(struct arena *, struct own_schema *, const char *resource);

/* Whose it is.  Nothing but a cancellation may rest on that before stored_token_confirm(). */
enum mcp_admission stored_token_identify(
    struct stored_tokens *, struct task *, struct str token, struct identity *);

/* In the snapshot that was opened for that identity. */
enum mcp_admission stored_token_confirm(
    struct stored_tokens *, struct metadata *, struct str token, const struct identity *);
