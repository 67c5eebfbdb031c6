libfacet_a_SOURCES += \
	src/http/address.c src/http/address.h \
	src/http/client.c src/http/client.h \
	src/http/connection.c src/http/connection.h src/http/connection_state.h \
	src/http/connections.c src/http/connections.h \
	src/http/cookie.c src/http/cookie.h \
	src/http/events.c src/http/events.h \
	src/http/fields.c src/http/fields.h \
	src/http/form.c src/http/form.h \
	src/http/limits.h \
	src/http/listener.c src/http/listener.h \
	src/http/refusal.c src/http/refusal.h \
	src/http/request.c src/http/request.h \
	src/http/site.c src/http/site.h \
	src/http/socket.c src/http/socket.h \
	src/http/tls.c src/http/tls.h
