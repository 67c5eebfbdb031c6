AC_PREREQ([2.69])
AC_INIT([facetd], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([src/loop/task.c])
AM_INIT_AUTOMAKE([foreign serial-tests subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_SED
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [AC_MSG_ERROR([objcopy is required])])

dnl http/connection.c relies on how evhttp 2.1 sets a stream's callbacks.
PKG_CHECK_MODULES([DEPS],
    [libevent_core >= 2.1 libevent_core < 2.2 libevent_extra >= 2.1 libevent_openssl >= 2.1
    libpq >= 14 libmariadb >= 3.3 json-c >= 0.16
    libssl >= 3.0 libcrypto inih libutf8proc libcurl >= 7.87 zlib gumbo >= 0.10])
AC_CHECK_HEADER([pg_query/pg_query.pb-c.h], [],
    [AC_MSG_ERROR([the headers of libpg_query and protobuf-c are required])])
AC_SEARCH_LIBS([pg_query_scan], [pg_query], [], [AC_MSG_ERROR([libpg_query is required])])
AC_SEARCH_LIBS([floor], [m])
AC_SEARCH_LIBS([dlopen], [dl])
PKG_CHECK_VAR([ISO_CODES_PREFIX], [iso-codes], [prefix])
AC_SUBST([COUNTRIES_JSON], [$ISO_CODES_PREFIX/share/iso-codes/json/iso_3166-1.json])
AS_IF([test ! -r "$COUNTRIES_JSON"], [AC_MSG_ERROR([iso-codes is required, for country codes])])
AC_ARG_VAR([CHART_JS], [the absolute path of chart.min.js, of Chart.js 3])
: "${CHART_JS:=/usr/share/javascript/chart.js/chart.min.js}"
AS_IF([grep -qs 'Chart\.js v3\.' "$CHART_JS"], [],
    [AC_MSG_ERROR([Chart.js 3 is required; install libjs-chart.js, or give CHART_JS=/path/chart.min.js])])
PKG_CHECK_MODULES([CRITERION], [criterion], [],
    [AC_MSG_NOTICE([Criterion is missing: "make check" will fail])])

AC_ARG_ENABLE([workspaces], [AS_HELP_STRING([--disable-workspaces], [leave out facet-workspaces])])
AM_CONDITIONAL([WORKSPACES], [test "x$enable_workspaces" != xno])

AC_ARG_ENABLE([desktop],
    [AS_HELP_STRING([--disable-desktop], [leave out facet-desktop, and so libwebsockets])])
AM_CONDITIONAL([DESKTOP], [test "x$enable_desktop" != xno])
AM_COND_IF([DESKTOP], [PKG_CHECK_MODULES([WEBSOCKETS], [libwebsockets >= 4.1], [],
    [AC_MSG_ERROR([facet-desktop needs libwebsockets 4.1; install it, or give --disable-desktop])])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [WERROR_CFLAGS=-Werror])
AC_SUBST([WERROR_CFLAGS])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "x$enable_sanitizers" = xyes],
    [SANITIZER_FLAGS=-fsanitize=address,undefined
    SAFETY_CFLAGS="$SANITIZER_FLAGS -fno-sanitize-recover=all -fno-omit-frame-pointer"],
    [SAFETY_CFLAGS="-fstack-protector-strong -fstack-clash-protection"
    dnl json-c makes many small allocations, on which mimalloc saves an eighth of a call.
    AC_CHECK_LIB([mimalloc], [mi_malloc], [ALLOCATOR_LIBS=-lmimalloc],
        [AC_MSG_ERROR([mimalloc is required])])])
AC_SUBST([ALLOCATOR_LIBS])
AC_SUBST([SAFETY_CFLAGS])
AC_SUBST([SANITIZER_FLAGS])

PKG_INSTALLDIR
AC_SUBST([moduledir], ['${libdir}/facetd/modules'])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile facetd.pc:src/extension/facetd.pc.in
    facetd-server.pc:src/extension/facetd-server.pc.in])
AC_OUTPUT
