/* Events that the browser sends unasked. */
#pragma once

#include "desktop/page.h"

/* For cdp_new(), with the page. */
void events_take(void *arg, struct arena *, const struct json *event);

/* Have a session report its console and its frames. */
void events_subscribe(struct desktop_page *, const char *session);

/* Answer the open dialog during a call.  Between calls, dialogs are left to a person. */
void events_answer_dialog(struct desktop_page *);

/* Where the main frame now is, by its description. */
void events_note_address(struct desktop_page *, struct arena *, const struct json *frame);

bool page_may_drive(const struct desktop_page *, struct str url);
void page_copy_id(char id[PAGE_ID_SIZE], struct str text);
