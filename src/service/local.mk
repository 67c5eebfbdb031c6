libfacet_a_SOURCES += \
	src/service/app.c src/service/app.h \
	src/service/call.c src/service/call.h \
	src/service/changes.c src/service/changes.h \
	src/service/chart/batch.c src/service/chart/batch.h \
	src/service/chart/batch_reply.c src/service/chart/batch_reply.h \
	src/service/chart/causes.c src/service/chart/causes.h \
	src/service/chart/display.c src/service/chart/display.h \
	src/service/chart/draft.c src/service/chart/draft.h \
	src/service/chart/fields.c src/service/chart/fields.h \
	src/service/chart/lookup.c src/service/chart/lookup.h \
	src/service/chart/nearest.c src/service/chart/nearest.h \
	src/service/chart/previews.c src/service/chart/previews.h \
	src/service/chart/queries.c src/service/chart/queries.h \
	src/service/chart/result.c src/service/chart/result.h \
	src/service/chart/selection.c src/service/chart/selection.h \
	src/service/chart/why_empty.c src/service/chart/why_empty.h \
	src/service/compact.c src/service/compact.h \
	src/service/dashboard/discover.c src/service/dashboard/discover.h \
	src/service/dashboard/display.c src/service/dashboard/display.h \
	src/service/dashboard/edit.c src/service/dashboard/edit.h \
	src/service/dashboard/edit_draft.h \
	src/service/dashboard/edit_layout.c \
	src/service/dashboard/edit_run.c \
	src/service/dashboard/fields.c src/service/dashboard/fields.h \
	src/service/dashboard/filter_definition.c src/service/dashboard/filter_definition.h \
	src/service/dashboard/filter_item.c src/service/dashboard/filter_item.h \
	src/service/dashboard/filter_item_describe.c \
	src/service/dashboard/filter_item_fields.c src/service/dashboard/filter_item_fields.h \
	src/service/dashboard/filter_items.c src/service/dashboard/filter_items.h \
	src/service/dashboard/filter_trial.c src/service/dashboard/filter_trial.h \
	src/service/dashboard/filters.c src/service/dashboard/filters.h \
	src/service/dashboard/locate.c src/service/dashboard/locate.h \
	src/service/dashboard/membership.c src/service/dashboard/membership.h \
	src/service/dashboard/plain_fields.c src/service/dashboard/plain_fields.h \
	src/service/dashboard/request.c src/service/dashboard/request.h \
	src/service/dashboard/terms.c src/service/dashboard/terms.h \
	src/service/dashboard/settings.c src/service/dashboard/settings.h \
	src/service/dataset/change.c src/service/dataset/change.h \
	src/service/dataset/conditions.c src/service/dataset/conditions.h \
	src/service/dataset/creation.c src/service/dataset/creation.h \
	src/service/dataset/source.c src/service/dataset/source.h \
	src/service/dataset/fields.c src/service/dataset/fields.h \
	src/service/dataset/part.c src/service/dataset/part.h \
	src/service/dataset/part_edit.c src/service/dataset/part_edit.h \
	src/service/dataset/part_trial.c src/service/dataset/part_trial.h \
	src/service/dataset/query.c src/service/dataset/query.h \
	src/service/dataset/users.c src/service/dataset/users.h \
	src/service/deletion.c src/service/deletion.h \
	src/service/error_reply.c src/service/error_reply.h \
	src/service/explain.c src/service/explain.h \
	src/service/host.c src/service/host.h \
	src/service/humanize.c src/service/humanize.h \
	src/service/links.c src/service/links.h \
	src/service/lists.c src/service/lists.h \
	src/service/model_schema.c src/service/model_schema.h \
	src/service/oauth/authorization.c src/service/oauth/authorization.h \
	src/service/oauth/client_metadata.c src/service/oauth/client_metadata.h \
	src/service/oauth/clients_page.c \
	src/service/oauth/consent_page.c \
	src/service/oauth/credentials.c src/service/oauth/credentials.h \
	src/service/oauth/documents.c src/service/oauth/documents.h \
	src/service/oauth/exchange.c src/service/oauth/exchange.h \
	src/service/oauth/html.c src/service/oauth/html.h \
	src/service/oauth/page.c src/service/oauth/page.h \
	src/service/oauth/page_style.c src/service/oauth/page_style.h \
	src/service/oauth/pages.h \
	src/service/oauth/parameters.c src/service/oauth/parameters.h \
	src/service/oauth/password.c src/service/oauth/password.h \
	src/service/oauth/person.c src/service/oauth/person.h \
	src/service/oauth/registration.c src/service/oauth/registration.h \
	src/service/oauth/routes.c src/service/oauth/routes.h \
	src/service/oauth/scopes.c src/service/oauth/scopes.h \
	src/service/oauth/server_metadata.c src/service/oauth/server_metadata.h \
	src/service/oauth/store.h \
	src/service/oauth/store_attempts.c \
	src/service/oauth/store_clients.c \
	src/service/oauth/store_sessions.c \
	src/service/oauth/store_sign_ins.c \
	src/service/oauth/store_step.c src/service/oauth/store_step.h \
	src/service/oauth/tokens.c src/service/oauth/tokens.h \
	src/service/oauth/uri.c src/service/oauth/uri.h \
	src/service/options.h \
	src/service/prompts.c src/service/prompts.h \
	src/service/registry.c src/service/registry.h \
	src/service/reply.c src/service/reply.h \
	src/service/result_csv.c src/service/result_csv.h \
	src/service/result_reply.c src/service/result_reply.h \
	src/service/result_table.c src/service/result_table.h \
	src/service/size_guard.c src/service/size_guard.h \
	src/service/titles.c src/service/titles.h \
	src/service/tool.h \
	src/service/undo/dataset.c src/service/undo/dataset.h \
	src/service/undo/fields.c src/service/undo/fields.h \
	src/service/undo/gains.c src/service/undo/gains.h \
	src/service/undo/sight.c src/service/undo/sight.h \
	src/service/sql/databases.c src/service/sql/databases.h \
	src/service/sql/first_rows.c src/service/sql/first_rows.h \
	src/service/sql/saved_queries.c src/service/sql/saved_queries.h \
	src/service/sql/sql_lab.c src/service/sql/sql_lab.h \
	src/service/sql/superset_queue.c src/service/sql/superset_queue.h \
	src/service/sql/tables.c src/service/sql/tables.h \
	src/service/sql/values.c src/service/sql/values.h \
	src/service/state_api.c src/service/state_api.h \
	src/service/url_args.c src/service/url_args.h \
	src/service/url_state.c src/service/url_state.h \
	src/service/view.c src/service/view.h
