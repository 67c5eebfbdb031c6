libfacet_a_SOURCES += \
	src/mcp/client/client.c src/mcp/client/client.h \
	src/mcp/client/http.c \
	src/mcp/client/backend.h \
	src/mcp/client/open.c \
	src/mcp/client/stdio.c \
	src/mcp/content.c src/mcp/content.h \
	src/mcp/limits.h \
	src/mcp/message.c src/mcp/message.h \
	src/mcp/revision.c src/mcp/revision.h \
	src/mcp/server/apps.c src/mcp/server/apps.h \
	src/mcp/server/ask.h \
	src/mcp/server/audit.c src/mcp/server/audit.h \
	src/mcp/server/capability.c src/mcp/server/capability.h \
	src/mcp/server/client_request.c src/mcp/server/client_request.h \
	src/mcp/server/completion.c \
	src/mcp/server/listen.c \
	src/mcp/server/listing.c \
	src/mcp/server/methods.c src/mcp/server/methods.h \
	src/mcp/server/mirror.c src/mcp/server/mirror.h \
	src/mcp/server/notify.c src/mcp/server/notify.h \
	src/mcp/server/prompts.c src/mcp/server/prompts.h \
	src/mcp/server/quota.c src/mcp/server/quota.h \
	src/mcp/server/registry.c src/mcp/server/registry.h \
	src/mcp/server/request.c src/mcp/server/request.h \
	src/mcp/server/resources.c src/mcp/server/resources.h \
	src/mcp/server/server.c src/mcp/server/server.h \
	src/mcp/server/session.c src/mcp/server/session.h \
	src/mcp/server/subscriber.c src/mcp/server/subscriber.h \
	src/mcp/server/tools.c \
	src/mcp/server/uri_template.c src/mcp/server/uri_template.h \
	src/mcp/signed_state.c src/mcp/signed_state.h \
	src/mcp/transport/http.c \
	src/mcp/transport/http_settings.c src/mcp/transport/http_settings.h \
	src/mcp/transport/oauth.c src/mcp/transport/oauth.h \
	src/mcp/transport/stdio.c \
	src/mcp/transport/streamable.c src/mcp/transport/streamable.h \
	src/mcp/transport/transport.h
