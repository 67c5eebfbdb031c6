/*
 * The tokens that facetd issues itself, and keeps in its own schema.
 *
 * Whose a token is never changes, so that is looked up once and remembered.  Whether it still
 * holds is read in each call's own snapshot, through the metadata cache.  A notification has no
 * snapshot, so what is remembered serves those only for a while.
 */
#pragma once

#include "superset/store/own_schema.h"

#define STORED_TOKEN_PREFIX "facetd_at_"

struct stored_tokens;

/* `resource' is borrowed.  Tokens that were issued for another are refused. */
struct stored_tokens *stored_tokens_new(struct arena *, struct own_schema *, const char *resource);

/*
 * Whose it is.  Nothing but a notification may rest on that before stored_token_confirm().  The
 * token is looked up again once it has expired, or has been in use unconfirmed for `grace_ms'.
 */
enum mcp_admission stored_token_identify(
    struct stored_tokens *, struct task *, struct str token, int64_t grace_ms, struct identity *);

/* In the snapshot that was opened for that identity. */
enum mcp_admission stored_token_confirm(
    struct stored_tokens *, struct metadata *, struct str token, const struct identity *);
