# facetd without its companions.  docs/containers.md explains how to run the image.

FROM debian:12-slim AS runtime
RUN apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates curl python3 python3-jinja2 tini tzdata \
        libcurl4 libevent-core-2.1-7 libevent-extra-2.1-7 libevent-openssl-2.1-7 libgumbo1 \
        libinih1 libjson-c5 libmariadb3 libmimalloc2.0 libpg-query1504.0 libpq5 libssl3 \
        libutf8proc2 zlib1g && \
    rm -rf /var/lib/apt/lists/*

FROM runtime AS build
RUN apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        autoconf automake gcc iso-codes libc6-dev libjs-chart.js make pkgconf \
        libcurl4-openssl-dev libevent-dev libgumbo-dev libinih-dev libjson-c-dev libmimalloc-dev \
        libmariadb-dev libpg-query-dev libpq-dev libprotobuf-c-dev libssl-dev \
        libutf8proc-dev zlib1g-dev
WORKDIR /source
COPY . .
ARG CFLAGS="-O2 -D_FORTIFY_SOURCE=2"
RUN autoreconf --install && \
    ./configure --prefix=/usr --sysconfdir=/etc --disable-dependency-tracking \
        --disable-workspaces --disable-desktop && \
    make --jobs="$(nproc)" install-strip DESTDIR=/staged

FROM runtime
# A new volume at /etc/facetd takes this folder's owner, so "facetd setup" needs no root.
RUN groupadd --gid 10001 facetd && \
    useradd --uid 10001 --gid facetd --home-dir /nonexistent --shell /usr/sbin/nologin facetd && \
    install -d -o facetd -g facetd -m 700 /etc/facetd/credentials && \
    chown facetd:facetd /etc/facetd
COPY --from=build /staged/usr/bin /usr/bin
COPY --from=build /staged/usr/share/facetd /usr/share/facetd
COPY LICENSE /usr/share/doc/facetd/

# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
# facetd refuses this address until it is given a certificate, or is told of a TLS proxy.
ENV FACETD_SERVER_LISTEN=0.0.0.0:5008
EXPOSE 5008
# The second address speaks plain HTTP even if the first speaks TLS.
ENV FACETD_SERVER_METRICS_LISTEN=127.0.0.1:9508
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s \
    CMD ["curl", "--fail", "--silent", "--show-error", "--noproxy", "*", "http://127.0.0.1:9508/ready"]
# As process 1, facetd would miss a signal that came before it had set its handlers.
ENTRYPOINT ["tini", "--", "facetd"]
CMD ["serve"]
